"""Decides, before any call, how each file reaches a model: whole, in parts, or described for a program."""

from math import ceil

from ..answers.forms.table import form_of
from ..methods.context import Context
from ..methods.notes import FEWEST_WORDS, TOKENS_FOR_A_WORD, fewest_calls, reader_prompt, reading_so_far
from ..methods.parts import shown_tokens, split
from ..models.names import default_model
from ..models.tokens import estimate_tokens, likely_tokens
from ..models.window import window_of
from ..state.errors import InputError
from ..state.request import Request, Showing
from ..state.result import no_usage
from ..state.settings import Settings
from ..state.state import Branch
from .budget import LimitReached, allowance
from .needs import Needs

KEPT_FOR_THE_REPLY = 32_000
"""Or a quarter of the window, if that is less. It also holds the later turns of a debate."""
INSTRUCTION_TOKENS = 250
PICTURE_TOKENS = 1000
LEAST_ROOM = 300


def with_showing(request: Request, needs: Needs, settings: Settings) -> Request:
    """Raises InputError if the budget can't cover the reading. Blocks."""
    window = settings.context_tokens or min(map(window_of, needs.models))
    pictures = len(request["images"]) + sum(len(one.get("pictures", ())) for one in request["files"].values())
    # A long conversation is shortened where it must be; a file never is.
    turns = (turn["text"] for turn in request["conversation"] if turn["role"] != "system")
    earlier = min(sum(map(likely_tokens, turns)), window // 4)
    asked = (
        request["question"],
        request["sequel"],
        Context(request).own_rules(),
        form_of(request).shape(),
    )
    taken = INSTRUCTION_TOKENS + sum(map(likely_tokens, asked)) + earlier + PICTURE_TOKENS * pictures
    room = window - min(window // 4, KEPT_FOR_THE_REPLY) - taken
    request = {**request, "showing": _showing(request, needs, settings, window, room)}
    _require_budget(Context(request), settings)
    return request


def _showing(request: Request, needs: Needs, settings: Settings, window: int, room: int) -> Showing:
    files = request["files"]
    sizes = {name: shown_tokens(name, file["text"]) for name, file in files.items()}
    all_fit = sum(sizes.values()) <= room
    # Nobody adds up a long table by eye. A log or JSON is left to programs only if it can't be shown.
    described = {
        name: shown_tokens(name, file["description"])
        for name, file in files.items()
        if needs.computes and "description" in file and (file["kind"] == "table" or not all_fit)
    }
    documents = {name: size for name, size in sizes.items() if name not in described}
    left = room - sum(described.values())
    if sum(documents.values()) <= left:
        return Showing(described=list(described), all_fit=all_fit, parts=[], room_for_notes=0)
    if left < LEAST_ROOM:
        raise InputError(
            f"A window of {window:,} tokens leaves no room for the files beside the question"
            f"{' and the descriptions of its tables' * bool(described)}. Attach less or ask more briefly. "
            "If the model's window is larger, set context_tokens."
        )
    # Short files stay whole, for the readers too: one may be a template, or hold the questions.
    spare = left // 4
    for name in sorted(documents, key=documents.__getitem__):
        if documents[name] <= spare:
            spare -= documents[name]
            room, left = room - documents[name], left - documents.pop(name)
    _require_calls(ceil(sum(documents.values()) / room), needs, settings, window)
    parts = split({name: files[name]["text"] for name in documents}, room)
    showing = Showing(described=list(described), all_fit=False, parts=parts, room_for_notes=left)
    _require_calls(fewest_calls(showing), needs, settings, window)
    return showing


def _require_calls(readers: int, needs: Needs, settings: Settings, window: int) -> None:
    if readers + needs.calls > settings.max_calls:
        raise InputError(
            f"Reading the files in a window of {window:,} tokens, and answering, takes at least "
            f"{readers + needs.calls:,} calls, but max_calls is {settings.max_calls:,}. Raise it or attach "
            "less. If the model's window is larger, set context_tokens."
        )


def _require_budget(context: Context, settings: Settings) -> None:
    if settings.max_tokens is None and settings.max_cost is None:
        return
    reading = reading_so_far(context.request, [])
    prompts = [reader_prompt(context, reading, seat) for seat in reading.unread]
    longest = max(prompts or [context.opening(context.question())], key=estimate_tokens)
    branch = Branch(seat=0, place=0, branches=len(prompts) or 1)
    try:
        allowed = allowance(settings, no_usage(), settings.model or default_model(), longest, branch)
        if prompts and allowed and allowed.tokens < FEWEST_WORDS * TOKENS_FOR_A_WORD:
            raise LimitReached(allowed.set_by)
    except LimitReached as reached:
        raise InputError(
            f"Reading the files may take {branch['branches'] * estimate_tokens(longest):,} tokens, which "
            f"max_{reached.limit} doesn't cover with the replies. Raise it, or attach less."
        ) from None
