"""Decides, before any call, how each file reaches a model: whole, in parts, or described for a program."""

from math import ceil

from ..answers.forms.table import form_of
from ..documents.files import source_of
from ..documents.images import MAX_IMAGES
from ..methods.context import Context
from ..methods.files import untold
from ..methods.notes import FEWEST_WORDS, TOKENS_FOR_A_WORD, fewest_calls, reader_prompt, reading_so_far
from ..methods.parts import shown_tokens, split
from ..models.names import default_model
from ..models.sight import image_urls, window_tokens
from ..models.tokens import estimate_tokens, likely_tokens
from ..models.window import window_of
from ..state.errors import InputError
from ..state.request import Request, Showing
from ..state.result import no_usage
from ..state.settings import Model, Settings
from ..state.state import Branch
from .budget import LimitReached, allowance
from .needs import Needs
from .pictures import Space, measured, models_that_see, with_told_pages

KEPT_FOR_THE_REPLY = 32_000
"""Or a quarter of the window, if that is less. It also holds the later turns of a debate."""
INSTRUCTION_TOKENS = 250
LEAST_ROOM = 300
SHARE_FOR_WORDS = 0.75
"""The rest is for the notes on the pictures."""
CALLS_WITH_PAGES = 5


def with_showing(request: Request, needs: Needs, settings: Settings) -> Request:
    """Raises InputError if the budget can't cover the reading. Blocks."""
    window = settings.context_tokens or min(map(window_of, needs.models))
    seeing = models_that_see(request, needs, settings)
    # A long conversation is shortened where it must be; a file never is.
    turns = (turn["text"] for turn in request["conversation"] if turn["role"] != "system")
    earlier = min(sum(map(likely_tokens, turns)), window // 4)
    asked = (request["question"], request["sequel"], Context(request).own_rules(), form_of(request).shape())
    images = sum(max(window_tokens(model, url) for model in needs.models) for url in request["images"])
    taken = INSTRUCTION_TOKENS + sum(map(likely_tokens, asked)) + earlier + images
    space = Space(window - min(window // 4, KEPT_FOR_THE_REPLY) - taken, MAX_IMAGES - len(request["images"]))
    showing, spare = _showing(request, needs, settings, window, space, seeing)
    showing["is_text_only"] = not seeing
    if pages := [file for file in request["files"].values() if file.get("has_source")]:
        markup = sum(likely_tokens(source_of(one)["text"]) - likely_tokens(one["text"]) for one in pages)
        showing["markup_fits"] = not showing["parts"] and markup <= spare.tokens
    request = {**request, "showing": showing}
    _require_budget(Context(request), settings)
    fuller: Request = {**request, "showing": with_told_pages(request, spare, seeing)}
    if fuller["showing"] == showing:
        return request
    return fuller if _can_spare(Context(fuller), settings) else request


def _showing(
    request: Request, needs: Needs, settings: Settings, window: int, space: Space, seeing: list[Model]
) -> tuple[Showing, Space]:
    """With the pictures that must be seen, and the space that is then left."""
    files, room = request["files"], space.tokens
    sizes = {name: shown_tokens(name, file["text"]) for name, file in files.items()}
    pictures = {name: measured(file, untold(file), seeing) for name, file in files.items()}
    pictured = {name: Space(sum(one.tokens for one in own), len(own)) for name, own in pictures.items()}
    all_fit = sum(sizes.values()) + sum(one.tokens for one in pictured.values()) <= room
    # Nobody adds up a long table by eye. A log or JSON is left to programs only if it can't be shown.
    described = {
        name: shown_tokens(name, file["description"])
        for name, file in files.items()
        if needs.computes and "description" in file and (file["kind"] == "table" or not all_fit)
    }
    documents = {name: size for name, size in sizes.items() if name not in described}
    left = Space(room - sum(described.values()), space.images)
    whole = {name: Space(size, 0) + pictured[name] for name, size in documents.items()}
    showing = Showing(described=list(described), all_fit=all_fit, parts=[], room_for_notes=0)
    showing["pictures"] = shown = {}
    if (everything := sum(whole.values(), Space(0, 0))).fits(left):
        shown |= {name: [one.place for one in pictures[name]] for name in whole if pictures[name]}
        return showing, left - everything

    largest = max((one.tokens for own in pictures.values() for one in own), default=0)
    if left.tokens < LEAST_ROOM + largest:
        raise InputError(
            f"A window of {window:,} tokens leaves no room for the files beside the question"
            f"{' and the descriptions of its tables' * bool(described)}. Attach less or ask more briefly. "
            f"If the model's window is larger, set context_tokens.{' Or set text_only.' * bool(largest)}"
        )
    # Where only the pictures are too many, whoever answers still gets all the words.
    words_fit = sum(documents.values()) <= (left.tokens - largest) * SHARE_FOR_WORDS
    # Short files stay whole, for the readers too: one may be a template, or hold the questions.
    spare = Space(left.tokens - largest if words_fit else (left.tokens - largest) // 4, 0)
    for name in sorted(documents, key=documents.__getitem__):
        if whole[name].fits(spare):
            spare, left, room = spare - whole[name], left - whole[name], room - documents.pop(name)
    if words_fit:
        showing["pictures_in_parts"] = [name for name in documents if files[name]["text"].strip()]
        left -= Space(sum(documents.values()), 0)
    _require_calls(ceil(sum(documents.values()) / room), needs, settings, window)
    texts = {name: files[name]["text"] for name in documents}
    parts = split(texts, room, pictures, only_pictured=documents if words_fit else ())
    showing["all_fit"], showing["parts"], showing["room_for_notes"] = False, parts, left.tokens
    _require_calls(fewest_calls(showing), needs, settings, window)
    return showing, Space(0, 0)


def _can_spare(context: Context, settings: Settings) -> bool:
    """Whether the budget pays for several calls with these pictures. They must not cost the answer."""
    if settings.max_tokens is None and settings.max_cost is None:
        return True
    share = Branch(seat=0, place=0, branches=CALLS_WITH_PAGES)
    try:
        allowance(
            settings,
            no_usage(),
            settings.model or default_model(),
            context.opening(context.question()),
            share,
        )
    except LimitReached:
        return False
    return True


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
    model = settings.model or default_model()
    longest = max(
        prompts or [context.opening(context.question())], key=lambda one: estimate_tokens(one, model)
    )
    branch = Branch(seat=0, place=0, branches=len(prompts) or 1)
    try:
        allowed = allowance(settings, no_usage(), model, longest, branch)
        if prompts and allowed and allowed.tokens < FEWEST_WORDS * TOKENS_FOR_A_WORD:
            raise LimitReached(allowed.set_by)
    except LimitReached as reached:
        tokens = branch["branches"] * estimate_tokens(longest, model)
        raise InputError(
            f"Reading the files may take {tokens:,} tokens, which max_{reached.limit} doesn't cover with the "
            "replies. Raise it, or attach less."
            + " Pictures take many, and text_only leaves them out."
            * any(map(image_urls, longest))
        ) from None
