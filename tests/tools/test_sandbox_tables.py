"""pandas, openpyxl and matplotlib under the native guards."""

import io
import sys

import openpyxl
import pytest
from PIL import Image

from ripieno.state.settings import Settings
from ripieno.tools.sandbox import native, run_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

SALES = {"sales.csv": "\ufeffregion,units\r\nWest,2\r\nEast,3\r\nWest,4\r\n"}
REPORT = """
import pandas as pd
import matplotlib.pyplot as plt
pd.read_csv('sales.csv').groupby('region').sum().to_excel('totals.xlsx')
totals = pd.read_excel('totals.xlsx')
totals.plot(x='region', kind='bar', color='red', figsize=(3, 2))
plt.savefig('chart.png')
print(totals.units.tolist(), totals.region.dtype.storage)
"""
RED, BLUE = (255, 0, 0), (0, 0, 255)


async def run(code, files=None):
    return await run_program(code, Settings(program_seconds=60), files)


def colours(png):
    return {colour for _, colour in Image.open(io.BytesIO(png)).convert("RGB").getcolors(1 << 24)} & {
        RED,
        BLUE,
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "extra", "storage"),
    [
        (REPORT, "", "python"),
        ("exec(open('report.txt').read())", "", "python"),  # Names nothing, so nothing is preloaded.
        (REPORT, "pyarrow", "pyarrow"),
    ],
    ids=["preloaded", "imported under the guards", "with pyarrow"],
)
async def test_a_table_becomes_a_workbook_and_a_chart_with_no_warning(monkeypatch, code, extra, storage):
    monkeypatch.setenv("RIPIENO_SANDBOX_PACKAGES", extra)
    execution = await run(code, SALES | {"report.txt": REPORT})
    assert (execution.output, execution.error) == (f"[3, 6] {storage}\n", None)
    assert list(execution.outputs) == ["chart.png", "totals.xlsx"]
    rows = openpyxl.load_workbook(io.BytesIO(execution.outputs["totals.xlsx"])).worksheets[0].values
    assert list(rows) == [("region", "units"), ("East", 3), ("West", 6)]
    assert colours(execution.outputs["chart.png"]) == {RED}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "pictures"),
    [
        ("plt.show()", {"figure-1.png": {RED}}),
        ("plt.gcf().show()", {"figure-1.png": {RED}}),
        ("plt.show(); draw('blue'); plt.show()", {"figure-1.png": {RED}, "figure-2.png": {BLUE}}),
        ("plt.show(block=False); draw('blue'); plt.show()", {"figure-1.png": {RED, BLUE}}),
        ("plt.savefig('a.png'); plt.show()", {"a.png": {RED}}),
        ("plt.show(); plt.savefig('a.png')", {"a.png": {RED}}),
        ("pass", {}),
    ],
)
async def test_a_figure_that_is_shown_comes_back_once(steps, pictures):
    code = f"""
import matplotlib, matplotlib.pyplot as plt, pandas
matplotlib.use('Agg')
plt.rcParams['font.family'] = 'Arial'
def draw(colour): plt.bar([colour], [1], color=colour)
draw('red'); {steps}"""
    execution = await run(code)
    assert (execution.output, execution.error) == ("", None)
    assert {name: colours(png) for name, png in execution.outputs.items()} == pictures


async def test_matplotlib_knows_none_of_the_users_fonts_or_settings(monkeypatch, tmp_path):
    (settings := tmp_path / "matplotlibrc").write_text("lines.linewidth: 9")
    monkeypatch.setenv("MATPLOTLIBRC", str(settings))
    monkeypatch.setattr(native, "_servers", {})
    code = """
import os, matplotlib as m
fonts = m.font_manager.fontManager.ttflist
foreign = [font.fname for font in fonts if not font.fname.startswith(m.get_data_path())]
caches = os.listdir(os.environ['HOME'])
ans = m.rcParams['lines.linewidth'], foreign, os.path.exists(m.get_configdir()), caches
"""
    assert (await run(code)).result == "(1.5, [], False, [])"


@pytest.mark.parametrize(
    ("code", "loaded"), [("", "[]"), ("import pandas", "['pan']"), ("import helper", "['pan', 'mat']")]
)
@pytest.mark.slow
async def test_a_package_is_loaded_only_for_a_program_that_names_it(monkeypatch, code, loaded):
    monkeypatch.setattr(native, "MAX_SERVERS", 99)
    names = "'pan' 'das', 'mat' 'plotlib', 'open' 'pyxl'"
    code = f"import sys; ans = [name[:3] for name in ({names}) if name in sys.modules]\n{code}"
    assert (await run(code, {"helper.py": "import pandas, matplotlib"})).result == loaded


async def test_a_table_in_ans_is_whole_or_an_error():
    whole = await run("import pandas; ans = pandas.Series(range(100, 400))")
    assert whole.result.split()[1:600:2] == [str(n) for n in range(100, 400)]
    assert "cut" in (await run("import pandas; ans = pandas.DataFrame({'n': range(10**7)})")).error
