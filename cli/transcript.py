"""A run's steps and result, for people to read."""

from itertools import filterfalse

import click

from ..answers.evidence import telling
from ..answers.evidence.placing import doubts_in_context
from ..state.result import Result
from ..state.steps import Step
from .terminal import console, describe_usage, one_line, plain

_STOPS = {
    "rounds": "no round gave a whole, accepted answer",
    "calls": "stopped by --max-calls",
    "tokens": "stopped by --max-tokens",
    "cost": "stopped by --max-cost",
    "time": "stopped by --timeout",
}


def summary(result: Result) -> str:
    stop = _STOPS.get(result["stop"])
    if result["stop"] == "rounds" and result["answer"] is not None:
        stop = "nothing settled it"
    if result["stop"] == "rounds" and telling.draft_failure(result):
        stop = None
    line = f"{result['status']}{f' ({stop})' if stop else ''}: {describe_usage(result['usage'])}"
    return line if (confidence := result.get("confidence")) is None else f"{line}; confidence {confidence}"


def sides(result: Result) -> list[str]:
    """A line for each answer in a dispute, or the fields in which they differ."""
    if "doubts" not in result and (fields := result.get("disputed_fields")):
        return [f"The attempts differed on: {one_line(', '.join(fields), 500)}"]  # As 0.2.0 stored it.
    is_vote = result["status"] == "disputed" and result.get("data") is None and _has_rivals(result)
    candidates = result["candidates"] if is_vote else []
    return [
        f"{one['votes']:>3} for {one_line(one['answer'])} ({who})"
        for one, who in zip(candidates, telling.backers(candidates), strict=True)
    ]


def doubts(result: Result) -> list[str]:
    """A line for each doubt that the sides don't show."""
    shown = bool(sides(result))
    listed = [one for one in result.get("doubts", []) if not (shown and one["kind"] == "rival")]
    return [one_line(doubt, 2000) for doubt in doubts_in_context(result, listed)]


def remarks(result: Result) -> list[str]:
    return [one_line(remark, 2000) for remark in result.get("remarks", [])]


def _has_rivals(result: Result) -> bool:
    answers = {one["answer"] for one in result["candidates"]}
    return len(answers) > 1 and any(
        one["kind"] == "rival" for one in result.get("doubts", [{"kind": "rival"}])
    )


def sources(result: Result) -> list[str]:
    """A line for each quote. A run that 0.1.0 finished has none."""
    return telling.source_lines(result.get("sources", []))


def outcome(step: Step) -> str:
    """What came of a step, in one line, or nothing."""
    answer = step.get("answer")
    if step["kind"] == "plan":
        return f"→ {step['form']}, by {step['work']}"
    if step["kind"] == "notes":
        return f"{'read' if step['whole'] else 'gave no whole notes on'} {step['place']}"
    if step["kind"] == "check":
        verdict = "passed" if step["passed"] else f"rejected ({one_line(step['text'], 50)})"
        return f"{verdict}: {one_line(answer or '', 40)}"
    if step["kind"] == "comparison":
        return f"→ {sum(pair['same'] for pair in step['pairs'])} of {len(step['pairs'])} the same"
    if step["kind"] == "witness":
        said = f"→ {one_line(step['text'])}" if step["whole"] else "gave no whole reply"
        return f"({step['model']}) {said}" if "member" in step else said
    if step["kind"] == "tests":
        return "wrote tests"
    if step["kind"] == "review":
        return telling.review_outcome(step)
    if reason := step.get("cannot_tell"):
        return f"can't tell: {one_line(reason)}"
    if reason := step.get("invalid"):
        return f"is not valid: {one_line(reason)}"
    if answer is not None:
        return f"→ {one_line(answer)}"
    if step["kind"] == "program" and step["text"]:
        return f"failed: {one_line(step['text'].strip().splitlines()[-1])}"
    if step["kind"] == "program" and "wrote" in step:
        return f"wrote {one_line(', '.join(step['wrote']))}"
    if step["kind"] == "error":
        return "in that turn"
    return "gave no answer" if step["kind"] in ("agent", "program", "verdict") and "code" not in step else ""


def print_earlier(questions: dict[str, str | None]) -> None:
    """The runs that a follow-up continues, each by its id. One that was forgotten has no question."""
    lines = [f"{run}  {one_line(question or '(forgotten)')}" for run, question in questions.items()]
    _print_part("Follows", "\n".join(lines))


def print_transcript(question: str, steps: list[Step]) -> None:
    _print_part("Question", question)
    for step in filterfalse(telling.is_silent, steps):
        said = telling.review_text(step) if step["kind"] == "review" else step["text"]
        preparing = " prepares" if step["kind"] == "preparation" else ""
        printed = step.get("output", "").rstrip()
        asides = [
            *(f"In no file: {quote}" for quote in step.get("misquotes", [])),
            *(f"Doubt: {doubt['text']}" for doubt in step.get("doubts", []) if doubt["kind"] != "quote"),
            *(f"Remark: {remark}" for remark in step.get("remarks", []) if step["kind"] != "note"),
            *(f"{n}. {pair['first']} | {pair['second']}" for n, pair in enumerate(step.get("pairs", []), 1)),
        ]
        heading = f"Round {step['round']}: {step['speaker']}{preparing} {outcome(step)}"
        _print_part(heading.strip(), "\n".join(text for text in (printed, said, *asides) if text))


def print_answer(result: Result) -> None:
    _print_part(f"Answer, {summary(result)}", result["answer"] or telling.draft_failure(result) or "")
    for heading, lines in {"Votes": sides, "Doubts": doubts, "Remarks": remarks, "Sources": sources}.items():
        if text := "\n".join(lines(result)):
            _print_part(heading, text)


def _print_part(heading: str, text: str) -> None:
    console(stderr=False).print(plain(heading), style="bold cyan", soft_wrap=True)
    click.echo("".join(f"  {line}".rstrip() + "\n" for line in plain(text).splitlines()))
