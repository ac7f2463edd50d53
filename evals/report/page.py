"""The report as one HTML page that needs no other file and no network."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from ...runs.drafts import written_whole
from ...runs.folder import REPORT, read_settings
from ...runs.log import SAMPLES, read_log
from ...state.result import total_tokens
from . import analysis, charts, comparison, structured, wording
from .findings import findings
from .results import Results
from .transcripts import ProblemIndex

HERE = Path(__file__).parent
SCRIPTS = ("transcript.js", "address.js", "matching.js", "tables.js", "list.js")


def write_page(folder: Path, results: Results) -> Path:
    style = (HERE / "page.css").read_text("utf-8")
    script = "".join((HERE / name).read_text("utf-8") for name in SCRIPTS)
    index = ProblemIndex(results)
    # No more than were counted, though the evaluation may still be running.
    samples = islice(read_log(folder / SAMPLES), results.samples)
    parts = _template().generate(
        name=folder.resolve().name,
        results=results,
        settings=read_settings(folder),
        transcripts=(index.add(sample) for _, sample in samples),
        index=index,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_hash(style)}; "
        f"script-src {_hash(script)}",
    )
    with (
        written_whole(
            folder / REPORT, "The samples are kept: run ripieno report when it can be written."
        ) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(parts)
    return folder / REPORT


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(
        analysis=analysis,
        charts=charts,
        comparison=comparison,
        structured=structured,
        wording=wording,
        findings=findings,
        total_tokens=total_tokens,
        list_address=_list_address,
    )
    environment.filters.update(number="{:,.0f}".format, breakable=_breakable)
    return environment.get_template("page.html")


def _list_address(**filters: str) -> str:
    """A link to the list of problems, with the filters that matching.js reads."""
    return "#" + urlencode(filters, errors="replace")


def _breakable(name: str) -> Markup:
    """Lets a long name, such as debate:agents=cot+program, wrap between its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[:,+=._])", name))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
