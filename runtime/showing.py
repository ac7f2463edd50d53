"""Decides, before any call, how each file reaches a model: whole, in parts, or described for a program."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import ceil

from ..answers.forms.table import form_of
from ..documents.files import source_of
from ..documents.images import MAX_IMAGES
from ..methods.context import Context
from ..methods.files import untold
from ..methods.notes import (
    FEWEST_WORDS,
    TOKENS_FOR_A_WORD,
    fewest_calls,
    parts_read,
    reader_prompt,
    reading_so_far,
)
from ..methods.parts import shown_tokens, split
from ..models.names import default_model
from ..models.sight import image_urls, window_tokens
from ..models.tokens import estimate_tokens, likely_tokens
from ..models.window import window_of
from ..state.errors import InputError
from ..state.request import Request, Showing
from ..state.result import Usage, no_usage
from ..state.settings import Model, Settings
from ..state.state import Branch
from ..state.steps import Limit, Step
from .budget import LimitReached, allowance, limits_spending
from .needs import Needs
from .pictures import Space, measured, models_that_see, with_told_pages

KEPT_FOR_THE_REPLY = 32_000
"""Or a quarter of the window, if that is less. It also holds the later turns of a debate."""
INSTRUCTION_TOKENS = 250
LEAST_ROOM = 300
SHARE_FOR_WORDS = 0.75
"""The rest is for the notes on the pictures."""
CALLS_WITH_PAGES = 5
NOTHING_SMALLER = "The files can't be cut into smaller parts."


@dataclass(frozen=True)
class SoFar:
    """What a run has done and learnt, where its files are shown anew."""

    steps: Sequence[Step] = ()
    spent: Usage = field(default_factory=no_usage)
    room: int | None = None
    """The most that the files may take, whatever the window is said to be."""
    describable: Collection[str] | None = None
    """The only files that may be left to programs."""


class UnreadableError(InputError):
    def __init__(self, message: str, in_smaller_parts: str = "", limit: Limit | None = None) -> None:
        super().__init__(message)
        self.limit = limit
        self.in_smaller_parts = in_smaller_parts or message
        """The same, for a user whose provider has found the window to be smaller."""


def with_showing(request: Request, needs: Needs, settings: Settings, so_far: SoFar | None = None) -> Request:
    """Raises UnreadableError if the window or the budget can't cover the reading. Blocks."""
    so_far = so_far or SoFar()
    window = settings.context_tokens or min(map(window_of, needs.models))
    seeing = models_that_see(request, needs, settings)
    # A long conversation is shortened where it must be; a file never is.
    turns = (turn["text"] for turn in request["conversation"] if turn["role"] != "system")
    earlier = min(sum(map(likely_tokens, turns)), window // 4)
    bare = Context(request).without_files()
    asked = (bare.preamble, bare.question(), bare.own_rules(), form_of(request).shape())
    images = sum(max(window_tokens(model, url) for model in needs.models) for url in request["images"])
    taken = INSTRUCTION_TOKENS + sum(map(likely_tokens, asked)) + earlier + images
    room = min(window - min(window // 4, KEPT_FOR_THE_REPLY) - taken, so_far.room or window)
    space = Space(room, MAX_IMAGES - len(request["images"]))
    showing, spare = _showing(request, needs, settings, window, space, seeing, so_far)
    showing["is_text_only"], showing["window"], showing["room"] = not seeing, window, room
    if pages := [file for file in request["files"].values() if file.get("has_source")]:
        markup = sum(likely_tokens(source_of(one)["text"]) - likely_tokens(one["text"]) for one in pages)
        showing["markup_fits"] = not showing["parts"] and markup <= spare.tokens
    request = {**request, "showing": showing}
    _require_budget(Context(request), settings, so_far)
    fuller: Request = {**request, "showing": with_told_pages(request, spare, seeing)}
    if fuller["showing"] == showing:
        return request
    return fuller if _can_spare(Context(fuller), settings, so_far.spent) else request


def _showing(
    request: Request,
    needs: Needs,
    settings: Settings,
    window: int,
    space: Space,
    seeing: list[Model],
    so_far: SoFar,
) -> tuple[Showing, Space]:
    """With the pictures that must be seen, and the space that is then left."""
    files, room = request["files"], space.tokens
    kept = parts_read(request, so_far.steps)
    read = [span for part in kept for span in part]
    begun = {span["file"] for span in read}
    sizes = {name: shown_tokens(name, file["text"]) for name, file in files.items()}
    pictures = {name: measured(file, untold(file), seeing) for name, file in files.items()}
    pictured = {name: Space(sum(one.tokens for one in own), len(own)) for name, own in pictures.items()}
    all_fit = sum(sizes.values()) + sum(one.tokens for one in pictured.values()) <= room
    # Nobody adds up a long table by eye. A log or JSON is left to programs only if it can't be shown.
    described = {
        name: shown_tokens(name, file["description"])
        for name, file in files.items()
        if needs.computes and "description" in file and (file["kind"] == "table" or not all_fit)
        if name not in begun and (so_far.describable is None or name in so_far.describable)
    }
    documents = {name: size for name, size in sizes.items() if name not in described}
    left = Space(room - sum(described.values()), space.images)
    whole = {name: Space(size, 0) + pictured[name] for name, size in documents.items()}
    showing = Showing(described=list(described), all_fit=all_fit, parts=[], room_for_notes=0)
    showing["pictures"] = shown = {}
    if (everything := sum(whole.values(), Space(0, 0))).fits(left) and not kept:
        shown |= {name: [one.place for one in pictures[name]] for name in whole if pictures[name]}
        return showing, left - everything

    largest = max((one.tokens for own in pictures.values() for one in own), default=0)
    if left.tokens < LEAST_ROOM + largest:
        raise UnreadableError(
            f"A window of {window:,} tokens leaves no room for the files beside the question"
            f"{' and the descriptions of its tables' * bool(described)}. Attach less or ask more briefly. "
            f"If the model's window is larger, set context_tokens.{' Or set text_only.' * bool(largest)}",
            f"{NOTHING_SMALLER}{' Their pictures take room, and text_only leaves them out.' * bool(largest)}",
        )
    # Where only the pictures are too many, whoever answers still gets all the words.
    words_fit = sum(documents.values()) <= (left.tokens - largest) * SHARE_FOR_WORDS
    # Short files stay whole, for the readers too: one may be a template, or hold the questions.
    spare = Space(left.tokens - largest if words_fit else (left.tokens - largest) // 4, 0)
    for name in sorted(documents, key=documents.__getitem__):
        if whole[name].fits(spare) and name not in begun:
            spare, left, room = spare - whole[name], left - whole[name], room - documents.pop(name)
    if words_fit:
        showing["pictures_in_parts"] = [name for name in documents if files[name]["text"].strip()]
        left -= Space(sum(documents.values()), 0)
    if not kept:  # Cutting takes a while, so what is hopeless is refused first.
        _require_calls(ceil(sum(documents.values()) / room), needs, settings, window, so_far)
    texts = {name: files[name]["text"] for name in documents}
    parts = split(texts, room, pictures, only_pictured=documents if words_fit else (), read=read)
    order = {name: place for place, name in enumerate(files)}
    parts = sorted(kept + parts, key=lambda part: (order[part[0]["file"]], part[0]["start"]))
    showing["all_fit"], showing["parts"], showing["room_for_notes"] = False, parts, left.tokens
    unread = reading_so_far({**request, "showing": showing}, so_far.steps).unread
    noted = sum(step["kind"] == "notes" and step["whole"] for step in so_far.steps)
    _require_calls(max(fewest_calls(showing) - noted, len(unread)), needs, settings, window, so_far)
    return showing, Space(0, 0)


def _can_spare(context: Context, settings: Settings, spent: Usage) -> bool:
    """Whether the budget pays for several calls with these pictures. They must not cost the answer."""
    if not limits_spending(settings):
        return True
    share = Branch(seat=0, place=0, branches=CALLS_WITH_PAGES)
    prompt = context.opening(context.question())
    try:
        allowance(settings, spent, settings.model or default_model(), prompt, share)
    except LimitReached:
        return False
    return True


def _require_calls(readers: int, needs: Needs, settings: Settings, window: int, so_far: SoFar) -> None:
    if (calls := so_far.spent["calls"] + readers + needs.calls) > settings.max_calls:
        raise UnreadableError(
            f"Reading the files in a window of {window:,} tokens, and answering, takes at least "
            f"{calls:,} calls, but max_calls is {settings.max_calls:,}. Raise it or attach "
            "less. If the model's window is larger, set context_tokens.",
            f"With the files in smaller parts, the run takes at least {calls:,} calls, but max_calls is "
            f"{settings.max_calls:,}. Raise it to go on.",
            limit="calls",
        )


def _require_budget(context: Context, settings: Settings, so_far: SoFar) -> None:
    if not limits_spending(settings):
        return
    reading = reading_so_far(context.request, so_far.steps)
    prompts = [reader_prompt(context, reading, seat) for seat in reading.unread]
    model = settings.model or default_model()
    longest = max(
        prompts or [context.opening(context.question())], key=lambda one: estimate_tokens(one, model)
    )
    branch = Branch(seat=0, place=0, branches=len(prompts) or 1)
    try:
        allowed = allowance(settings, so_far.spent, model, longest, branch)
        if prompts and allowed and allowed.tokens < FEWEST_WORDS * TOKENS_FOR_A_WORD:
            raise LimitReached(allowed.set_by)
    except LimitReached as reached:
        tokens = branch["branches"] * estimate_tokens(longest, model)
        raise UnreadableError(
            f"Reading the files may take {tokens:,} tokens, which max_{reached.limit} doesn't cover with the "
            "replies. Raise it, or attach less."
            + " Pictures take many, and text_only leaves them out."
            * any(map(image_urls, longest)),
            limit=reached.limit,
        ) from None
