"""The package as users get it: from a wheel or a git URL, in a folder with modules of their own."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.openai_mock import in_turn
from support.scripted import final, program
from support.shop import call, open_shop

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]
NOT_SHIPPED = {"benchmarks", "docs", "examples", "tests"}
USERS_PROGRAM = """
import state, tools
from ripieno.graphs.debate import graph
print(tools.OWNER, state.OWNER, graph.invoke({"question": "q"}, context={"agents": ["program"]})["answer"])
"""

shop = pytest.fixture(open_shop)


def output(*command, cwd=None):
    return subprocess.check_output(list(map(str, command)), cwd=cwd, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git knows or would add, as they are now, in a repository of their own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in output(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        output("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output("uv", "build", "--quiet", "--python", sys.executable, "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_source_tree_and_nothing_else(repository, wheel):
    tracked = output("git", "ls-files", cwd=repository).splitlines()
    modules = {name.split("/")[0] for name in tracked if name.endswith(".py")} - NOT_SHIPPED
    source = {name for name in tracked if name.split("/")[0] in modules} | {"py.typed"}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"ripieno/{name}" for name in source}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_beside_a_users_own_modules(openai, shop, repository, wheel, tmp_path, source):
    output("uv", "venv", "--quiet", "--python", sys.executable, "environment")
    package = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    output(
        "uv", "pip", "install", "--quiet", "--python", "environment", "-c", ROOT / "constraints.txt", package
    )
    for name in ("tools", "state"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")
    (tmp_path / "main.py").write_text(USERS_PROGRAM)
    openai.reply = f"{program('import sympy; ans = sympy.prime(100)')}\n{final(541)}"
    assert output("environment/bin/python", "main.py") == "user user 541\n"
    assert output("environment/bin/ripieno", "ask", "--form", "exact", "q") == "541\n"

    openai.reply = in_turn("fact", call("get_stock", part="bolts"), final(1200))
    assert output("environment/bin/ripieno", "ask", "--mcp", shop.file, "How many bolts?") == "1200\n"
    openai.reply = in_turn("fact", call("get_stock", part="nuts"), final(950))
    assert output("environment/bin/ripieno", "ask", "--continue", "And nuts?") == "950\n"
    assert shop.calls == ["get_stock bolts", "get_stock nuts"] and "How many bolts?" in str(
        openai.requests[-1]
    )
