"""The data that the page's scripts make the list of problems and the transcripts from."""

from typing import cast

from ...answers.evidence import telling
from ...answers.evidence.meanings import MEANINGS
from ...answers.evidence.placing import place_doubts
from ...answers.replies.markdown import fences
from ...runs.log import Entry, key_of, version_of
from ...state.result import Result
from ...state.steps import Step
from .outcomes import SampleOutcome
from .results import Results, versioned_label
from .wording import choice

SHOWN_FIELDS = (
    "target",
    "answer",
    "confidence",
    "remarks",
    "stop",
    "usage",
    "correct_by_field",
    "disputed_fields",
)


class ProblemIndex:
    """What the page lists and searches. A transcript stays unparsed in the page until a reader opens it."""

    def __init__(self, results: Results) -> None:
        self._mixed_versions = results.mixed_versions
        self._sections = {(each.task, each.checked): each for each in results.sections if each.task}
        self._problems: dict[tuple[str | None, bool], dict[str, Entry]] = {key: {} for key in self._sections}
        self._pools = {each.checked: each.title for each in results.sections if not each.task}
        self._count = 0

    def add(self, sample: Entry) -> Entry:
        """Lists the sample, and gives its transcript. The page must hold the transcripts in this order."""
        task, id, label, checked = key_of(sample)
        if self._mixed_versions:
            label = versioned_label(label, version_of(sample))
        problem = self._problems[task, checked].setdefault(
            id, {"id": id, "question": sample.get("question", ""), "file": sample.get("file"), "attempts": []}
        )
        if own_id := sample.get("own_id"):
            problem["own_id"] = own_id
        section = self._sections[task, checked]
        outcome = section.entrants[label].outcomes[task, id]
        problem["attempts"].append({"rank": section.ranks[label], "place": self._count, **_traits(outcome)})
        self._count += 1
        shown = {name: sample[name] for name in SHOWN_FIELDS if name in sample}
        steps = [_for_the_page(step) for step in sample["steps"] if not telling.is_silent(step)]
        return shown | _evidence(cast(Result, sample)) | {"steps": _with_each_program_once(steps)}

    def contents(self) -> Entry:
        tasks = [
            {
                "title": section.title,
                "pool": self._pools.get(section.checked),
                "labels": [*section.ranks],
                "problems": [*self._problems[key].values()],
            }
            for key, section in self._sections.items()
        ]
        return {"tasks": tasks, "meanings": MEANINGS}


def _traits(outcome: SampleOutcome) -> Entry:
    """What the list filters by. The tables count the same outcomes, so a cell leads to just its problems."""
    traits: Entry = {"correct": outcome.correct, "status": outcome.status}
    if outcome.choice:
        traits |= {"expected": outcome.choice[0], "given": choice(outcome.choice[1])}
    if outcome.fields:
        traits["wrong_field"] = [mark.name for mark in outcome.fields if not mark.correct]
        traits["disputed_field"] = [mark.name for mark in outcome.fields if mark.disputed]
    return traits


def _evidence(result: Result) -> Entry:
    """Only what there is. A mark's start and end count the answer's code points."""
    doubts = result.get("doubts", [{"kind": "rival", "about": "", "text": ""}])  # 0.2.0 knew only rivals.
    is_vote = result["status"] == "disputed" and any(doubt["kind"] == "rival" for doubt in doubts)
    candidates = result.get("candidates", []) if is_vote else []
    marks, unplaced = place_doubts(result, [one for one in doubts if one["kind"] != "rival" or one["about"]])
    evidence = {
        "sides": [
            {"votes": one["votes"], "text": f"{one['answer']} ({who})"}
            for one, who in zip(candidates, telling.backers(candidates), strict=True)
            if len(candidates) > 1
        ],
        "marks": [{**span._asdict(), "doubts": [doubt["text"] for doubt in held]} for span, held in marks],
        "doubts": [doubt["text"] for doubt in unplaced],
        "sources": telling.source_lines(result.get("sources", [])),
    }
    return {name: entries for name, entries in evidence.items() if entries}


def _for_the_page(step: Step) -> Entry:
    if step["kind"] == "tests":
        return {**step, "source": None, "code": step["source"]}
    if step["kind"] != "review":
        return {**step}
    heading = {name: step.get(name) for name in ("kind", "speaker", "round", "model")}
    return heading | {
        "outcome": telling.review_outcome(step),
        "text": telling.review_text(step),
        "found": [*(doubt["text"] for doubt in step.get("doubts", ())), *step.get("remarks", ())],
    }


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
