"""An estimate in words, with all that it assumes."""

from collections.abc import Callable, Iterator
from math import ceil

from langchain_core.messages import BaseMessage

from ...documents.tables.wording import counted
from ...models.call import Call
from ...models.names import label
from ...state.money import dollars
from ..jobs import SampleTally
from .estimate import DryRun, Estimate
from .stand_ins import CONSULTATIONS, REPLY_TOKENS

LONGEST_MESSAGE = 20_000
"""Characters that are shown of one."""
_SPEAKERS = {"human": "user", "ai": "assistant"}


def describe_prompts(dry: DryRun) -> str:
    places = (dry.place, "Then, if the plan asks for a text")
    return "\n".join(map(_prompt, dry.prompts, places))


def describe_dry_run(dry: DryRun) -> str:
    found = dry.estimate
    if not found.rows:
        return "No row is left to ask, so the batch would make no call."
    lines = [
        f"{counted(found.rows, 'row')} to answer: {_amounts(found)}.",
        *_repeats(found),
        *_assumptions(found),
    ]
    if found.unreadable:
        lines.append(
            f"About {counted(ceil(found.unreadable), 'row')} would fail, since their files can't be used."
        )
    lines += [f"A real run would be refused: {refusal}" for refusal in dry.refusals]
    return "\n".join([*lines, "No model was called, and nothing was written."])


def describe_rest(found: Estimate, tally: SampleTally, workers: int) -> str:
    """What follows a run under --limit."""
    time = ""
    if tally.timed:
        seconds = tally.seconds / tally.timed * ceil((found.rows - found.repeats) / workers)
        time = f", in about {_duration(seconds)} at {workers:,} at once if no rate limit slows them"
    basis = f"Going by {counted(found.answered, 'row')}, the" if found.answered else "The"
    rest = f"{basis} other {found.rows:,} will take {_amounts(found)}{time}."
    return " ".join(
        [rest, *_repeats(found), *_unknown_prices(found), "Without --limit, the batch goes on from here."]
    )


def _assumptions(found: Estimate) -> Iterator[str]:
    yield from _unknown_prices(found)
    if found.answered:
        rows = counted(found.answered, "row")
        yield f"This goes by what {rows} really took, and by the lengths of the others."
        return
    yield (
        "This assumes that first answers agree and pass any check, that a reply which reasons has about "
        f"{REPLY_TOKENS} tokens, and that no cache lowers the price. Disputes add calls, and a model's "
        "hidden thinking can multiply the tokens out."
    )
    if found.low != found.high:
        yield "The range spans the kinds of answer that the plan may find. --form narrows it."
    if "conductor" in found.roles:
        yield f"The conductor is taken to ask {CONSULTATIONS} experts, and no tool."
    yield "To measure all this, set --limit to 20 or so. A later run keeps those answers."


def _repeats(found: Estimate) -> list[str]:
    rows = counted(found.repeats, "row")
    return [f"Nothing is counted for {rows} identical to another."] * bool(found.repeats)


def _unknown_prices(found: Estimate) -> list[str]:
    return [f"No price is known for {model}, so the cost is unknown." for model in sorted(found.unpriced)]


def _amounts(found: Estimate) -> str:
    def span(name: str, written: Callable[..., str]) -> str:
        return " to ".join(dict.fromkeys(written(usage[name]) for usage in (found.low, found.high)))

    calls = span("calls", "{:,}".format)
    read, written = (span(name, _roughly) for name in ("input_tokens", "output_tokens"))
    cost = "" if found.unpriced else f", {span('cost', dollars)}"
    return f"about {calls} call{'s' * (calls != '1')}, {read} tokens in, {written} out{cost}"


def _prompt(call: Call, place: str) -> str:
    heading = f"=== {place}: the prompt of {call.speaker}, for {label(call.model)}"
    parts = [f"--- {_SPEAKERS.get(one.type, one.type)}\n{_shown(one)}\n" for one in call.prompt]
    schema = [f"--- the schema that the reply is held to\n{call.schema}\n"] * bool(call.schema)
    return "\n".join([heading, *parts, *schema])


def _shown(message: BaseMessage) -> str:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    text = "\n".join(one if isinstance(one, str) else one.get("text", "[a picture]") for one in blocks)
    if len(text) <= LONGEST_MESSAGE:
        return text
    half = LONGEST_MESSAGE // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} more characters are sent here]\n{text[-half:]}"


def _roughly(count: int) -> str:
    """To three significant digits."""
    return f"{round(count, 3 - len(str(count))):,}"


def _duration(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
