"""What a model's replies so far have shown of how it ends them, and of what else they hold."""

import re
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage

from .finishes import finish_of
from .thinking import begins_in_thinking, passages_of_thinking

PLAIN_REPLIES = 20
"""After this many replies in a row with no thinking, a lone closing tag is taken to have been chance."""

# The chat templates of these families open the thinking themselves, so that a reply shows only its end.
_OPENS_THINKING = re.compile(r"deepseek-r1|qwq|qwen3\.[5-9]|thinking", re.IGNORECASE)


@dataclass
class Finishing:
    """A missing finish reason means that the reply broke off, unless this server never sends one."""

    states_reasons: bool | None = None
    """Whether it does so when it doesn't stream. None until that is known."""
    streams_state_reasons: bool = False

    def broke_off(self, message: AIMessage, *, streamed: bool) -> bool:
        provider = message.response_metadata.get("model_provider")
        if provider is None or finish_of(message) != "unstated" or self.states_reasons is False:
            return False
        # Some of OpenAI's imitators give no reason with a tool call. A cut one shows in its arguments.
        calls_tools = bool(message.tool_calls or message.invalid_tool_calls)
        if not streamed:
            return not calls_tools
        # A few of them close a stream with its usage alone.
        is_closed = provider == "openai" and message.usage_metadata
        return not is_closed or (self.streams_state_reasons and not calls_tools)

    def note(self, message: AIMessage, *, streamed: bool) -> None:
        """Only a complete reply counts, since a server may name a reason for the others alone."""
        if finish_of(message) != "complete":
            return
        if streamed:
            self.streams_state_reasons = True
        else:
            self.states_reasons = True

    def note_twice_without_reason(self) -> None:
        """From a server that has never sent a reason, two tries without one are a habit."""
        self.states_reasons = bool(self.states_reasons)


@dataclass
class Thinking:
    """Whether replies begin with thinking that no tag opens."""

    seen: bool = False
    plain_replies: int = 0
    """How many whole replies have had none since it was last seen."""

    def is_expected(self, model_name: str) -> bool:
        """A name counts only until the first reply, as many servers take the thinking out themselves."""
        return self.seen or (not self.plain_replies and _OPENS_THINKING.search(model_name) is not None)

    def note(self, message: AIMessage, *, held_to_schema: bool) -> None:
        if begins_in_thinking(message.text):
            self.seen, self.plain_replies = True, 0
        elif message.text and not held_to_schema and finish_of(message) in ("complete", "unstated"):
            self.plain_replies += 1
            self.seen = self.seen and self.plain_replies < PLAIN_REPLIES

    def fills(self, message: AIMessage) -> bool:
        """Whether the reply was cut off before its thinking closed."""
        is_cut = self.seen and finish_of(message) == "out of tokens"
        return is_cut and not any(passages_of_thinking(message.text))


@dataclass
class Habits:
    finishing: Finishing = field(default_factory=Finishing)
    thinking: Thinking = field(default_factory=Thinking)
    gives_probabilities: bool | None = None
    """None until a call that asked for them has shown it."""
