"""A run's steps and result, for people to read."""

import click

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
    return f"{result['status']}{f' ({stop})' if stop else ''}: {describe_usage(result['usage'])}"


def sides(result: Result) -> list[str]:
    """A line for each answer in a dispute, or the fields in which they differ."""
    if fields := result.get("disputed_fields"):
        return [f"The attempts differed on: {one_line(', '.join(fields), 500)}"]
    candidates = result["candidates"] if result["status"] == "disputed" else []
    return [
        f"{one['votes']:>3} for {one_line(one['answer'])} ({', '.join(one['methods'])})" for one in candidates
    ]


def sources(result: Result) -> list[str]:
    """A line for each quote. A run that 0.1.0 finished has none."""
    return [
        f'{one["file"]}, {one["place"]}: "{one_line(one["quote"], 300)}"' for one in result.get("sources", [])
    ]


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
    for step in steps:
        preparing = " prepares" if step["kind"] == "preparation" else ""
        printed = step.get("output", "").rstrip()
        misquotes = [f"In no file: {quote}" for quote in step.get("misquotes", [])]
        heading = f"Round {step['round']}: {step['speaker']}{preparing} {outcome(step)}"
        _print_part(heading.strip(), "\n".join(text for text in (printed, step["text"], *misquotes) if text))


def print_answer(result: Result) -> None:
    _print_part(f"Answer, {summary(result)}", result["answer"] or "")
    if disputed := sides(result):
        _print_part("Votes", "\n".join(disputed))
    if quotes := sources(result):
        _print_part("Sources", "\n".join(quotes))


def _print_part(heading: str, text: str) -> None:
    console(stderr=False).print(plain(heading), style="bold cyan", soft_wrap=True)
    click.echo("".join(f"  {line}".rstrip() + "\n" for line in plain(text).splitlines()))
