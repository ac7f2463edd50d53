"""The data that the page's scripts make the list of problems and the transcripts from."""

from typing import Any

from ...answers.replies.markdown import fences
from ...runs.log import Entry, key_of, version_of
from .results import Results, versioned_label

SHOWN_FIELDS = (
    "target",
    "answer",
    "status",
    "doubts",
    "remarks",
    "stop",
    "usage",
    "candidates",
    "correct_by_field",
    "disputed_fields",
)


class ProblemIndex:
    """What the page lists and searches. A transcript stays unparsed in the page until a reader opens it."""

    def __init__(self, results: Results) -> None:
        self._mixed_versions = results.mixed_versions
        self._sections = {(each.task, each.checked): each for each in results.sections if each.task}
        self._problems: dict[tuple[str | None, bool], dict[str, Entry]] = {key: {} for key in self._sections}
        self._count = 0

    def add(self, sample: Entry) -> Entry:
        """Lists the sample, and gives its transcript. The page must hold the transcripts in this order."""
        task, id, label, checked = key_of(sample)
        if self._mixed_versions:
            label = versioned_label(label, version_of(sample))
        problem = self._problems[task, checked].setdefault(
            id, {"id": id, "question": sample.get("question", ""), "file": sample.get("file"), "attempts": []}
        )
        rank = self._sections[task, checked].ranks[label]
        problem["attempts"].append({"rank": rank, "correct": bool(sample["correct"]), "place": self._count})
        self._count += 1
        shown = {name: sample[name] for name in SHOWN_FIELDS if name in sample}
        return shown | {"steps": _with_each_program_once(sample["steps"])}

    def tasks(self) -> list[dict[str, Any]]:
        return [
            {"title": section.title, "labels": [*section.ranks], "problems": [*self._problems[key].values()]}
            for key, section in self._sections.items()
        ]


def _with_each_program_once(steps: list[Entry]) -> list[Entry]:
    """A log has a program in its writer's text, in that step's `code`, and in the step that ran it.

    Here it is only in the writer's `code`, and the words that followed it are in `after`.
    """
    shown, written = [], set()
    for step in steps:
        if not (code := step.get("code")):
            shown.append(step)
        elif step["kind"] == "program":
            shown.append(step | {"code": None} if code in written else step)
        else:
            written.add(code)
            before, after = _around(code, step["text"])
            shown.append(step | {"text": before.strip(), "after": after.strip()})
    return shown


def _around(code: str, text: str) -> tuple[str, str]:
    for fence in reversed(fences(text)):
        if fence.code == code:
            return text[: fence.start], text[fence.end :]
    before, _, after = text.partition(code)
    return before, after
