"""All that one call asks of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from langchain_core.messages import BaseMessage

from ..state.settings import Model, Settings
from .tiers import tier_of


class Sharing(NamedTuple):
    """What a caller knows of the other prompts that begin like this one."""

    question: int
    """Tells this question from others."""
    is_expected: bool
    """Whether another call for the same question will read all of the shared beginning."""


@dataclass(frozen=True)
class Call:
    model: Model
    prompt: Sequence[BaseMessage]
    role: str = ""
    """A method's name, or a job such as `judge`. LangChain's callbacks see it, and the speaker."""
    speaker: str = ""
    temperature: float | None = None
    sampling: Mapping[str, Any] = field(default_factory=dict)
    reply_tokens: int | None = None
    reasoning_effort: str | None = None
    is_brief: bool = False
    """Whether it asks for a word or so, and therefore gets little thought whatever the effort."""
    service_tier: str | None = None
    concurrency: int | None = None
    sample: int = 0
    """Tells apart calls with the same prompt."""
    schema: str | None = None
    """As JSON text. A provider that can holds the reply to it."""
    probabilities: bool = False
    """Whether a provider that can is to give those of the values in a JSON reply."""
    tools: Mapping[str, Any] | None = None
    """The keywords of `bind_tools`."""
    spare_images: frozenset[str] = frozenset()
    """The URLs of those that a model which takes none can do without."""
    sharing: Sharing | None = None
    """With None, the provider's prompt cache does what it does by default."""

    @classmethod
    def under(cls, settings: Settings, model: Model, prompt: Sequence[BaseMessage], **fields: Any) -> Self:
        """With the settings that hold for every call."""
        usual = {
            "reply_tokens": settings.reply_tokens,
            "reasoning_effort": settings.reasoning_effort,
            "service_tier": settings.service_tier,
            "concurrency": settings.concurrency,
        }
        return cls(model, prompt, **usual | fields)

    @property
    def tier(self) -> str | None:
        """The service tier that is asked for, by the provider's name for it."""
        return tier_of(self.model, self.service_tier)
