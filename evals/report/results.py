"""Reads a folder's logs into the sections of a report."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ...answers.evidence.telling import answer_as_read
from ...runs.folder import read_settings
from ...runs.log import SAMPLES, SETBACKS, Entry, Key, key_of, read_log, version_of
from ...state.errors import InputError
from ...state.result import Result, Usage, add_usage, no_usage
from ...state.state import GRAPH_VERSION
from .outcomes import FieldMark, SampleOutcome, Section, total_usage


@dataclass
class Results:
    sections: list[Section]
    errors: Counter[str]
    """Why the samples that are still missing failed."""
    samples: int
    models: list[str]
    """Those that were called, which need not include the one in the settings."""
    mixed_versions: bool
    """Whether several versions of the graphs made the samples. Older ones then have labels of their own."""
    usage: Usage
    grader_usage: Usage
    lost_usage: Usage
    """Of attempts that failed or were cut short."""


def read_results(folder: Path) -> Results:
    has_choices = bool(read_settings(folder).get("choices"))
    outcomes = {
        key_of(sample): _outcome(sample, folder, has_choices) for _, sample in read_log(folder / SAMPLES)
    }
    mixed = len({outcome.version for outcome in outcomes.values()}) > 1
    errors: dict[Key, str] = {}
    lost = no_usage()
    for _, setback in read_log(folder / SETBACKS):
        lost = add_usage(lost, setback["usage"])
        if "error" in setback and key_of(setback) not in outcomes:
            errors[key_of(setback)] = setback["error"]
    if not outcomes and not errors:
        raise InputError(
            f"There are no samples in {folder / SAMPLES}. Give a folder that ripieno eval wrote."
        )

    sections: dict[tuple[bool, str], Section] = {}
    for key in (*outcomes, *errors):
        task, id, label, checked = key
        label = versioned_label(label, outcomes[key].version) if mixed and key in outcomes else label
        entrant = sections.setdefault((checked, task), Section(task, checked)).entrant(label)
        if key in outcomes:
            entrant.outcomes[task, id] = outcomes[key]
        else:
            entrant.failures += 1
    ordered: list[Section] = []
    for checked in (False, True):
        tasks = [section for section in sections.values() if section.checked == checked]
        ordered += [*_all_tasks(tasks), *tasks]
    return Results(
        sections=ordered,
        errors=Counter(errors.values()),
        samples=len(outcomes),
        models=sorted({model for each in outcomes.values() for model in each.models}),
        mixed_versions=mixed,
        usage=total_usage(each.usage for each in outcomes.values()),
        grader_usage=total_usage(each.grader_usage for each in outcomes.values()),
        lost_usage=lost,
    )


def versioned_label(label: str, version: int) -> str:
    return label if version == GRAPH_VERSION else f"{label} (version {version})"


def _all_tasks(sections: list[Section]) -> list[Section]:
    """Pools the strategies that ran on every task. One that skipped a hard task would look too good."""
    if len(sections) < 2:
        return []
    pooled = Section(None, sections[0].checked)
    for label in sections[0].entrants:
        if all(label in section.entrants for section in sections):
            for section in sections:
                pooled.entrant(label).outcomes |= section.entrants[label].outcomes
                pooled.entrant(label).failures += section.entrants[label].failures
    return [pooled] if pooled.entrants else []


def _outcome(sample: Entry, folder: Path, has_choices: bool) -> SampleOutcome:
    if not {"correct", "status", "steps"} <= sample.keys():
        raise InputError(
            f"{folder / SAMPLES} has samples with no score. Give a folder that ripieno eval wrote."
        )
    steps = sample["steps"]
    return SampleOutcome(
        version=version_of(sample),
        correct=bool(sample["correct"]),
        credit=sample.get("credit"),
        status=sample["status"],
        usage=sample["usage"],
        grader_usage=sample.get("grader_usage") or no_usage(),
        correct_by_round=tuple(sample.get("correct_by_round", ())),
        methods=frozenset(step["method"] for step in steps if step["kind"] == "agent" and "method" in step),
        experts=tuple(step["speaker"] for step in steps if step["kind"] == "expert"),
        models=frozenset(step["model"] for step in steps if step.get("model")),
        fields=tuple(
            FieldMark(
                name, correct, any(_overlap(name, path) for path in sample.get("disputed_fields") or ())
            )
            for name, correct in sample.get("correct_by_field", {}).items()
        ),
        choice=(sample["target"], answer_as_read(cast(Result, sample))) if has_choices else None,
    )


def _overlap(first: str, second: str) -> bool:
    """Whether one field is the other or holds it, as `items` holds `items[2].price`."""
    outer, inner = sorted((first, second), key=len)
    return "$" in (outer, inner) or f"{inner}.".startswith((f"{outer}.", f"{outer}["))
