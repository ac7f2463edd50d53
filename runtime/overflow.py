"""Puts off a call whose files don't fit the model, and decides how they are shown in less room.

The node ends with no effect, and is listed in the state's `waiting`. `gather` has the files read again, and
then starts the node anew.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

from ..methods.files import material_in
from ..methods.notes import reading_so_far
from ..models.gate import Reply
from ..models.sight import image_urls, window_tokens
from ..models.tokens import likely_tokens
from ..state.errors import ContextOverflowError
from ..state.request import DeadEnd, Request
from ..state.settings import Model, Settings
from ..state.steps import Limit
from .budget import LimitReached
from .journal import current_journal
from .needs import NeedsOf
from .run import Prompt, Run
from .showing import NOTHING_SMALLER, SoFar, UnreadableError, with_showing

LEAST_SHARE = 0.1
"""Files that are less of a prompt than this are not why it is too long."""


class PutOff(Exception):
    """It is no ServiceError, since some nodes catch those and go on without their call."""

    def __init__(self, file_tokens: int | None) -> None:
        self.file_tokens = file_tokens


@dataclass
class RereadingRun(Run):
    is_reading: bool = False
    """Whether its node goes on while other nodes wait."""

    async def ask(
        self, role: str, speaker: str, model: Model, prompts: Iterable[Prompt], **options: Any
    ) -> Reply:
        request, tried = self.state["request"], []
        # Once a text or code stands, an overflow costs only evidence. A new reading could cost the answer.
        if not request["files"] or (self.is_auto and self.state["ending"]["answer"] is not None):
            return await super().ask(role, speaker, model, prompts, **options)
        self._require_all_read()

        def watched() -> Iterator[Prompt]:
            for prompt in prompts:
                if _is_window_lowered(request, self.settings) and _file_tokens(prompt, request, model):
                    raise PutOff(None)
                tried.append(prompt)
                yield prompt

        try:
            return await super().ask(role, speaker, model, watched(), **options)
        except ContextOverflowError as error:
            tokens = _file_tokens(tried[-1], request, model)
            words = sum(likely_tokens(message.text) for message in tried[-1])
            if tokens <= LEAST_SHARE * words or self.audience.heard_as:
                raise
            end = request["showing"].get("dead_end")
            if end and tokens <= end["tokens"] and end["budget"] == _budget(self.settings):
                # A run that ends at its part of a total gets a larger one, or waits for a higher total.
                if (limit := end["limit"]) in current_journal().set_by_total:
                    raise LimitReached(cast(Limit, limit)) from None
                raise ContextOverflowError(f"{error}\n{end['reason']}") from None
            raise PutOff(tokens) from None

    def _require_all_read(self) -> None:
        """If the files could not be read again, a run ends with what it had: nobody answers from a part."""
        if self.is_reading or not reading_so_far(self.state["request"], self.state["steps"]).unread:
            return
        if self.state["limits"]:
            raise LimitReached(self.state["limits"][0])
        raise ContextOverflowError("The files don't fit the model's window, and no notes on them do.")


def shown_smaller(needs_of: NeedsOf, run: Run) -> Request:
    """The request with half the room that its files overflowed, or else with why that can't be. Blocks."""
    state, settings, request = run.state, run.settings, run.state["request"]
    showing, needs = request["showing"], needs_of(request, settings)
    if state["waiting"]:
        needs = replace(needs, calls=min(needs.calls, len(state["waiting"])))
    # Once it is settled who answers, there may be no programmer for a file that was meant to be read.
    describable = showing["described"] if state["panel"] or run.plan else None
    so_far = SoFar(state["steps"], state["usage"], showing.get("room"), describable)
    tokens = max(filter(None, state["overflows"]), default=0)
    if _is_window_lowered(request, settings) or not tokens:
        return with_showing(request, needs, settings, so_far)
    try:
        if room := min(tokens, so_far.room or tokens) // 2:
            return with_showing(request, needs, settings, replace(so_far, room=room))
        reason, limit = NOTHING_SMALLER, None
    except UnreadableError as error:
        reason, limit = error.in_smaller_parts, error.limit
    dead_end = DeadEnd(reason=reason, tokens=tokens, budget=_budget(settings), limit=limit)
    return {**request, "showing": {**showing, "dead_end": dead_end}}


def _is_window_lowered(request: Request, settings: Settings) -> bool:
    return 0 < (settings.context_tokens or 0) < request["showing"].get("window", 0)


def _budget(settings: Settings) -> list[float | None]:
    return [settings.max_calls, settings.max_tokens, settings.max_cost]


def _file_tokens(prompt: Prompt, request: Request, model: Model) -> int:
    pictures = {url for file in request["files"].values() for url in file.get("pictures", {}).values()}
    shown = (url for message in prompt for url in image_urls(message) if url in pictures)
    texts = (text for message in prompt for text in material_in(message.text))
    return sum(map(likely_tokens, texts)) + sum(window_tokens(model, url) for url in shown)
