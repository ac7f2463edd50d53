"""The fields that the requests of both APIs have. One that has no bearing on an answer is ignored."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

from langchain_core.messages import BaseMessage
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ..state.settings import Amount, Penalty, ServiceTier, Settings, Share
from .cutting import Bounds
from .exchange import Asked, Json, Presenter
from .functions import OffersTools
from .validators import UNSUPPORTED, refusal_for, refused, wrong

MAX_STOPS = 16
MAX_STOP_LENGTH = 1000

# Other servers know these names too, so a client that sends one does not mean Ripieno's setting.
_OPERATORS_SETTINGS = Settings.model_fields.keys() - {"timeout", "max_tokens", "reasoning_effort"}
# OpenAI's other names. Those with None leave the choice to the operator.
_TIERS = {"auto": None, "scale": None, "fast": "priority", "ultrafast": "priority"}

Verbosity = Literal["low", "medium", "high"]
Stops = Annotated[
    list[Annotated[str, Field(max_length=MAX_STOP_LENGTH)]],
    Field(max_length=MAX_STOPS),
    BeforeValidator(lambda stop: [stop] if isinstance(stop, str) else stop),
]
NoLogprobs = Annotated[None, refused("An answer may come of several calls, so it has no log probabilities")]


class Reasoning(BaseModel):
    effort: str | None = None


class NamedSchema(BaseModel):
    name: str | None = None
    description: str | None = None
    json_schema: Json = Field({"type": "object"}, alias="schema")

    def described(self) -> Json:
        return ({"description": self.description} if self.description else {}) | self.json_schema


class SamplingFields(BaseModel):
    seed: int | None = None
    top_p: Share | None = None
    top_k: Annotated[int, Field(ge=-1)] | None = None
    min_p: Share | None = None
    frequency_penalty: Penalty | None = None
    presence_penalty: Penalty | None = None
    repetition_penalty: Amount | None = Field(
        None, validation_alias=AliasChoices("repetition_penalty", "repeat_penalty")
    )
    logit_bias: dict[str, Annotated[float, Field(ge=-100, le=100)]] | None = None
    verbosity: Verbosity | None = None


class RequestBody(SamplingFields, OffersTools):
    model_config = ConfigDict(extra="allow")

    model: str
    stream: bool | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    reasoning: Reasoning | None = None
    service_tier: Annotated[ServiceTier | None, BeforeValidator(lambda tier: _TIERS.get(str(tier), tier))] = (
        None
    )
    stop: Stops | None = None
    dispute_notice: bool | None = None
    draft: str | None = None
    examples: list[Json] | None = None
    cross_check: bool | None = None

    top_logprobs: NoLogprobs = None
    moderation: Annotated[None, refused("Nothing is moderated here. Leave it out")] = None

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            raise refusal_for(error) from None

    @model_validator(mode="after")
    def leaves_the_settings_alone(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            if name in _OPERATORS_SETTINGS and value is not None:
                raise wrong(name, "Only the server's operator sets it. Leave it out", UNSUPPORTED)
        return self

    @abstractmethod
    def asked(self) -> Asked: ...

    @abstractmethod
    def presenter(self) -> Presenter: ...

    def _asked(
        self,
        messages: list[BaseMessage],
        *,
        schema: Json | None,
        tokens: int | None,
        effort: str | None = None,
        verbosity: Verbosity | None = None,
    ) -> Asked:
        effort = effort or (self.reasoning and self.reasoning.effort)
        sampling = {name: getattr(self, name) for name in SamplingFields.model_fields}
        settings = {
            "temperature": self.temperature,
            "reasoning_effort": effort or None,
            "service_tier": self.service_tier,
            "cross_check": self.cross_check,
        }
        return Asked(
            strategy=self.model,
            messages=messages,
            stream=bool(self.stream),
            settings=_given(settings),
            sampling=_given(sampling) | _given({"verbosity": verbosity}),
            schema=schema,
            draft=self.draft,
            examples=self.examples,
            tools=self.binding(),
            bounds=Bounds(tuple(filter(None, self.stop or ())), tokens),
            dispute_notice=self.dispute_notice,
        )


def _given(values: dict[str, Any]) -> Json:
    return {name: value for name, value in values.items() if value is not None}
