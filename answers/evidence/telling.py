"""Words for a result's evidence, which the terminal, a chat's notice and the report share."""

import json
from collections.abc import Sequence
from contextlib import suppress

from ...state.result import Result, Tally
from ...state.steps import DRAFT, Review, Source, Step
from ..structured.json_text import read_json
from .wording import brief


def is_draft(result: Result) -> bool:
    """Whether the user brought the answer."""
    return any(DRAFT in one["methods"] for one in result.get("candidates", [])[:1])


def answer_as_read(result: Result) -> str | None:
    """A draft is returned as it came, perhaps in a fence or as `Billing` for the choice `billing`."""
    has_draft = result["answer"] is not None and is_draft(result)
    return result["candidates"][0]["answer"] if has_draft else result["answer"]


def draft_failure(result: Result) -> str | None:
    """Why a run that was given a draft has no answer. The doubts have the details."""
    drafts = [step for step in result["steps"] if step.get("method") == DRAFT]
    if result["answer"] is not None or not drafts:
        return None
    if "invalid" in drafts[-1]:
        return "Your draft does not have the form that was asked for, so there is no answer."
    is_rejected = any(step["kind"] == "check" and not step["passed"] for step in result["steps"])
    return "Your draft failed the check, so there is no answer." if is_rejected else None


def backers(candidates: Sequence[Tally]) -> list[str]:
    """Who gave each answer. Models are named only where there were several."""
    models = [list(filter(None, one.get("models", ()))) for one in candidates]
    are_several = len({model for own in models for model in own}) > 1
    return [
        ", ".join("your draft" if method == DRAFT else method for method in one["methods"])
        + (f", on {', '.join(own)}" if are_several and own else "")
        for one, own in zip(candidates, models, strict=True)
    ]


def source_lines(sources: Sequence[Source]) -> list[str]:
    """One for each quote, though it may be for all the fields of a line item."""
    purposes: dict[tuple[str, str, str], list[str]] = {}
    for one in sources:
        quote, about = brief(one["quote"], 300), brief(one.get("about", ""), 100)
        named = purposes.setdefault((one["file"], one["place"], quote), [])
        named += [f'"{about}"'] * (about.rstrip(".") not in ("", quote.rstrip(".")))
    return [
        f'{file}, {place}: "{quote}"' + f" (for {brief(', '.join(named), 200)})" * bool(named)
        for (file, place, quote), named in purposes.items()
    ]


def is_silent(step: Step) -> bool:
    """Whether it only records that the code parsed."""
    return step["kind"] == "review" and step["by"] == "lint" and not (step.keys() & {"doubts", "remarks"})


def review_outcome(review: Review) -> str:
    """What came of it, in a few words that follow its speaker's name."""
    doubts, by = len(review.get("doubts", ())), review["by"]
    if by == "lint":
        return (
            f"found {_counted(doubts, 'fault')}"
            if doubts
            else "left the code untested" * ("remarks" in review)
        )
    if by == "tests" and "passed" not in review:
        return "came to no result"
    if by == "tests":
        has_failures = "failing" in review or doubts
        return f"→ {len(review.get('passed', ()))} passed, {'others' if has_failures else 'none'} failed"
    if "supports" not in review:
        return "came to no result"
    if by == "arbiter":
        upheld, dismissed = len(review.get("upheld", ())), len(review.get("dismissed", ()))
        return f"upheld {_counted(upheld, 'failing test')}, and dismissed {dismissed}"
    if doubts:
        return f"doubts {_counted(doubts, 'claim')}"
    return "found support for every claim" if review["supports"] else "found no fault, but not full support"


def review_text(review: Review) -> str:
    """A reviewer's reply with a line for each finding, and then the failures that await a ruling."""
    lines = [review["text"]]
    with suppress(ValueError, AttributeError, TypeError):
        (entries,) = read_json(review["text"]).values()
        lines = [f"- {'; '.join(_facts(entry))}" for entry in entries]
    lines += (f"Failed: {case['report']}" for case in review.get("failing", ()))
    return "\n".join(filter(None, lines))


def _facts(entry: dict[str, object]) -> list[str]:
    given = {name: value for name, value in entry.items() if value}
    return [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in given.items()]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
