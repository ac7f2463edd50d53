"""The tries of one call: each is fitted to the model and to what is left of the allowance."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from langchain_core.messages import AIMessage, BaseMessage

from ..state.result import add_usage, total_tokens, usage_of
from .call import Call
from .clients import SharedClient
from .effort import refuses_effort
from .faults import Fault
from .finishes import finish_of, name_unstated_cut
from .nulls import without_added_nulls
from .probabilities import read_probabilities, speaks_of_probabilities
from .prompt_cache import CacheVisit
from .providers import is_local
from .quirks import Quirk, quirks_behind, refuses_cap, speaks_of_schema, stand_in_cap
from .replies import Reply, find_fault, find_flaw, is_glitch, read_text, read_tool_calls
from .sampling import complained_of, identity
from .sending import Sending
from .sight import sees, without_images
from .usage import read_usage
from .words import WordRelay

GLITCHES = 3
"""Empty or broken-off replies are paid for, so they get fewer attempts."""
SHORTEST_REPLY = 16
AMPLE_ALLOWANCE = 256_000
"""From here on, an allowance sends no cap of its own."""

_NO_BLOCKS = Quirk.NO_CACHE_MARKS | Quirk.PLAIN_TURNS


class Tries:
    def __init__(
        self,
        call: Call,
        shared: SharedClient,
        allowance: int | None,
        caller: asyncio.AbstractEventLoop,
        words: WordRelay | None,
        visit: CacheVisit | None,
    ) -> None:
        self.call, self.shared, self.caller = call, shared, caller
        self.allowance, self.words, self.visit = allowance, words, visit
        self.may_stream = True
        self.blames_marks = False
        """Whether the last request that was refused had cache marks, so that dropping them is what helped."""
        self.sampling = {
            name: value
            for name, value in call.sampling.items()
            if identity(name, value) not in shared.refused_sampling
        }
        self.quirks = Quirk.NONE
        self.refused_cap = self.overflowing_cap = inf
        self.usage = usage_of(1, 0, 0, 0.0)
        # A server may take a schema alone that it refuses beside tools.
        self.schema_key = hash((call.schema, bool(call.tools)))
        self.schema = None if self.schema_key in shared.refused_schemas else call.schema
        self.wants_probabilities = call.probabilities
        self.lacked_reason = False
        self.glitches = 0
        self.left_images_out = bool(call.spare_images) and not sees(call.model)
        chat = shared.client if isinstance(call.model, str) else call.model
        self.stand_in = None if chat is None else stand_in_cap(chat)
        """The cap that the client sends where it is given none."""

    @property
    def usable_visit(self) -> CacheVisit | None:
        """None where the cache needs marks, and the prompt can't have them."""
        takes_none = self._is_blind or (self.quirks | self.shared.quirks) & _NO_BLOCKS
        return None if self.visit and self.visit.rules.mark and takes_none else self.visit

    @property
    def _heard(self) -> bool:
        """Whether words have gone out, so that no other try can take this one's place."""
        return self.words is not None and self.words.begun

    @property
    def _is_blind(self) -> bool:
        return bool(self.call.spare_images) and (self.left_images_out or Quirk.NO_IMAGES in self.quirks)

    @property
    def _prompt(self) -> Sequence[BaseMessage]:
        call = self.call
        return without_images(call.prompt, call.spare_images) if self._is_blind else call.prompt

    async def next(self) -> Reply:
        try:
            reply = await self._next()
        except Fault as fault:
            raise Fault(f"The reply broke off. {fault}", "lasting") if self._heard else fault from None
        if self._is_blind:
            reply = replace(reply, left_images_out=True)
        if self.words and self._heard:
            self.words.end(reply.text)
        return reply

    async def _next(self) -> Reply:
        message, sent = await self._send_adapting()
        cap = sent.call.reply_tokens
        set_by_budget = self._is_allowance(cap)
        if not sent.is_from_users_cache:
            self._count(message)
        name_unstated_cut(message, cap)
        fault = find_fault(self.call.prompt, message) or self._missing_reason(message, sent)
        if fault and fault.kind != "passing":
            raise fault
        text = self._read(message, sent)
        if self.call.tools and (calls := read_tool_calls(message)) and not fault:
            finish = finish_of(message)
            flaw = find_flaw(message, text) if finish in ("out of tokens", "blocked") else None
            return Reply(text, self.usage, flaw, finish == "out of tokens" and set_by_budget, calls)
        flaw = find_flaw(message, text)
        out_of_budget = set_by_budget and (flaw == "empty" or finish_of(message) == "out of tokens")
        if fault or is_glitch(message):
            self.glitches += 1
            affordable = (left := self._left()) is None or left >= SHORTEST_REPLY
            if self.glitches < GLITCHES and affordable:
                raise fault or Fault("The reply was empty or garbled.", "passing")
            if fault:
                advice = "" if affordable else " Another try needs a larger budget."
                raise Fault(f"{fault}{advice}", "lasting")
            out_of_budget = self.glitches < GLITCHES
        if probabilities := read_probabilities(message) if self.call.probabilities else {}:
            self.shared.habits.gives_probabilities = True
        return Reply(text, self.usage, flaw, out_of_budget, probabilities=probabilities)

    def _count(self, message: AIMessage) -> None:
        self.usage = add_usage(self.usage, read_usage(self.call.model, self._prompt, message))

    def _missing_reason(self, message: AIMessage, sent: Sending) -> Fault | None:
        """A server that is new to us is asked once more, to see whether it ever sends a finish reason."""
        finishing, streamed = self.shared.habits.finishing, sent.streamed
        if sent.is_from_users_cache:
            return None
        finishing.note(message, streamed=streamed)
        if not streamed and finishing.broke_off(message, streamed=False):
            if self.lacked_reason:
                finishing.note_twice_without_reason()
            self.lacked_reason = True
        if not finishing.broke_off(message, streamed=streamed):
            return None
        if not self._heard:
            self.words, self.may_stream = None, False
        return Fault("The server ended its reply with no finish reason.", "passing")

    def _read(self, message: AIMessage, sent: Sending) -> str:
        thinking = self.shared.habits.thinking
        thinking.note(message, held_to_schema=self.schema is not None)
        text = "" if thinking.fills(message) else read_text(message)
        return without_added_nulls(text, self.schema) if self.schema and sent.invited_nulls else text

    def _is_sound(self, message: AIMessage) -> bool:
        broke_off = self.shared.habits.finishing.broke_off(message, streamed=False)
        return not (broke_off or find_fault(self.call.prompt, message) or is_glitch(message))

    def _left(self) -> int | None:
        left = None if self.allowance is None else self.allowance - total_tokens(self.usage)
        return left if left is not None and left < AMPLE_ALLOWANCE else None

    def _cap(self) -> int | None:
        """None in place of a cap that is too large: the model's own bound is then the lower."""
        cap = min(filter(None, (self.call.reply_tokens or self.stand_in, self._left())), default=None)
        too_large = min(self.refused_cap, self.shared.refused_cap, self.overflowing_cap)
        if cap is None or cap < too_large:
            return cap
        # Where None would bring back a client's far lower stand-in, half of what was refused is tried.
        half = int(too_large) // 2
        return half if self.stand_in and half > self.stand_in else None

    def _is_allowance(self, cap: int | None) -> bool:
        return cap is not None and cap == self._left() and cap != self.call.reply_tokens

    async def _send_adapting(self) -> tuple[AIMessage, Sending]:
        while True:
            self.quirks |= self.shared.quirks
            if self.call.temperature in self.shared.refused_temperatures:
                self.quirks |= Quirk.NO_TEMPERATURE
            may_give_probabilities = self.shared.habits.gives_probabilities is not False
            call = replace(
                self.call,
                prompt=self._prompt,
                reply_tokens=self._cap(),
                schema=self.schema,
                sampling=self.sampling,
                probabilities=self.wants_probabilities and may_give_probabilities,
            )
            sent = Sending(call, self.shared, self.quirks, self.words, self.usable_visit, self.may_stream)
            try:
                message = await sent.reply(self.caller, self._is_sound)
            except Fault as fault:
                if (received := sent.received) is not None and received.text:
                    self._count(received)  # What was written before a stream failed is billed too.
                if self._heard or not self._adapt(fault, sent):
                    raise
            else:
                self._remember()
                return message, sent

    def _adapt(self, fault: Fault, sent: Sending) -> bool:
        """Whether the fault showed something else to try."""
        cap, self.blames_marks = sent.call.reply_tokens, sent.is_marked
        if sent.asked_probabilities and speaks_of_probabilities(str(fault)):
            self.wants_probabilities, self.shared.habits.gives_probabilities = False, False
        elif sent.is_marked and _is_bad_request(fault) and "cache" in str(fault).lower():
            self.quirks |= Quirk.NO_CACHE_MARKS
        elif cap and fault.kind == "overflow" and (self._is_allowance(cap) or self._may_count_cap(fault)):
            self.overflowing_cap = cap
        elif cap and fault.kind in ("refused", "lasting") and refuses_cap(str(fault)):
            self.refused_cap = cap
        elif fault.status in (None, 400, 422) and (names := complained_of(self.sampling, str(fault))):
            self.sampling = {name: value for name, value in self.sampling.items() if name not in names}
        elif self.call.is_brief and Quirk.NO_LOW_EFFORT not in self.quirks and refuses_effort(fault):
            self.quirks |= Quirk.NO_LOW_EFFORT
        elif (suspected := quirks_behind(str(fault))) not in self.quirks:
            self.quirks |= suspected
        elif fault.status in (404, 405) and _sent_tools_by_responses(sent.quirks):
            self.quirks |= Quirk.TOOLS_BY_RESPONSES | Quirk.NO_RESPONSES
        elif sent.streamed and _may_refuse_stream(fault):
            self.quirks |= Quirk.NO_STREAM
        elif sent.is_marked and _is_bad_request(fault):
            self.quirks |= Quirk.NO_CACHE_MARKS
        elif sent.asked_probabilities and _may_be_over_probabilities(fault):
            self.wants_probabilities = False
        elif self.schema and (_is_bad_request(fault) or speaks_of_schema(str(fault))):
            self.schema = None  # The prompt asks for the same in words.
        elif self.call.spare_images and not self._is_blind and fault.kind == "refused":
            # The server doesn't say that it takes none, so this holds for this call alone.
            self.left_images_out, self.schema = True, self.call.schema
        elif sent.streamed and fault.status is None and fault.kind in ("passing", "lasting"):
            # The server sent no stream, or an error in it. Only a whole reply's status tells if that passes.
            self.words, self.may_stream = None, False
        else:
            return False
        return True

    def _may_count_cap(self, overflow: Fault) -> bool:
        """Servers such as vLLM count the cap against the window. What room is left is then below the cap."""
        return overflow.status in (400, 422) and not is_local(self.call.model)

    def _remember(self) -> None:
        """Adaptations are kept only once they are shown to work."""
        shared, temperature = self.shared, self.call.temperature
        unproven = Quirk.NONE if self.blames_marks else Quirk.NO_CACHE_MARKS
        shared.quirks |= self.quirks & ~(Quirk.NO_TEMPERATURE | unproven)
        shared.refused_cap = min(shared.refused_cap, self.refused_cap)
        if self.schema != self.call.schema and self.schema_key not in shared.refused_schemas:
            shared.refused_schemas.append(self.schema_key)
        # A model that has given them before has failed for another reason.
        if self.wants_probabilities != self.call.probabilities and not shared.habits.gives_probabilities:
            shared.habits.gives_probabilities = False
        dropped = (
            identity(name, one) for name, one in self.call.sampling.items() if name not in self.sampling
        )
        shared.refused_sampling.extend([one for one in dropped if one not in shared.refused_sampling])
        if Quirk.NO_TEMPERATURE in self.quirks and temperature not in shared.refused_temperatures:
            shared.refused_temperatures.append(temperature)


def _may_be_over_probabilities(fault: Fault) -> bool:
    """Some servers refuse them in words of their own, or crash on a probability of zero."""
    is_about_prompt = fault.kind in ("overflow", "filtered") or speaks_of_schema(str(fault))
    return fault.status in (400, 403, 404, 422, 500, 501) and not is_about_prompt


def _is_bad_request(fault: Fault) -> bool:
    return fault.status in (400, 422) and fault.kind not in ("overflow", "filtered")


def _may_refuse_stream(fault: Fault) -> bool:
    return fault.status in (400, 403, 422, 501) and bool(re.search(r"\bstream", str(fault).lower()))


def _sent_tools_by_responses(quirks: Quirk) -> bool:
    return Quirk.TOOLS_BY_RESPONSES in quirks and Quirk.NO_RESPONSES not in quirks
