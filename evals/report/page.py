"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...runs.drafts import written_whole
from ...runs.folder import REPORT, read_settings
from ...runs.log import SAMPLES, Entry, read_log, version_of
from ...state.result import total_tokens
from . import analysis, charts, structured, wording
from .results import Results, marked

HERE = Path(__file__).parent
PREVIEW_CHARACTERS = 400


def write_page(folder: Path, results: Results) -> Path:
    environment = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(
        analysis=analysis, charts=charts, structured=structured, wording=wording, total_tokens=total_tokens
    )
    environment.filters["number"] = "{:,.0f}".format
    style, script = ((HERE / name).read_text("utf-8") for name in ("page.css", "page.js"))
    index = ProblemIndex(results.mixed_versions)
    parts = environment.get_template("page.html").generate(
        name=folder.resolve().name,
        results=results,
        settings=read_settings(folder),
        # No more than were counted, though the evaluation may still be running.
        samples=map(index.add, (sample for _, sample in islice(read_log(folder / SAMPLES), results.samples))),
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


class ProblemIndex:
    """What the page lists. A sample's own text stays unparsed in the page until a reader opens it."""

    def __init__(self, mixed_versions: bool) -> None:
        self.mixed_versions = mixed_versions
        self.problems: dict[tuple[str, str, bool], dict[str, Any]] = {}
        self._count = 0

    def add(self, sample: Entry) -> Entry:
        task, id, checked = sample["task"], str(sample["id"]), bool(sample.get("checked"))
        file = f"{sample['file']}: " if "file" in sample else ""
        preview = f"{file}{sample.get('question')}"[:PREVIEW_CHARACTERS]
        problem = self.problems.setdefault(
            (task, id, checked),
            {"task": task + ", with checks" * checked, "id": id, "preview": preview, "attempts": []},
        )
        label = marked(sample["strategy"], version_of(sample)) if self.mixed_versions else sample["strategy"]
        problem["attempts"].append([label, bool(sample["correct"]), self._count])
        self._count += 1
        return sample


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
