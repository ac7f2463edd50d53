"""The operator's settings, and how far a caller may change them."""

from contextlib import suppress
from typing import Any, Self, get_args

from pydantic import ConfigDict, Field, create_model, model_validator

from ..methods.panels import seated
from ..models.names import NoModelError, default_model
from ..state.environment import variable
from ..state.errors import InputError
from ..state.mcp import HAS_ACTING_TOOLS
from ..state.settings import ServiceTier, Settings
from ..tools.mcp.config import with_mcp
from .keys import listed

CEILINGS = (
    *("max_calls", "max_tokens", "max_cost", "timeout", "reply_tokens"),
    *("program_seconds", "program_memory", "program_output"),
)


def operator_settings(**flags: Any) -> Settings:
    """From `flags`, else from variables such as RIPIENO_MAX_CALLS."""
    names = Settings.model_fields.keys() - {"experts", "check", "data_class", "on_words", "sampling"}
    values: dict[str, Any] = {name: variable(f"RIPIENO_{name.upper()}") for name in names}
    values["agents"] = listed("RIPIENO_AGENTS")
    with suppress(NoModelError):
        values["model"] = default_model()
    if values["mcp"] and "mcp" not in flags:
        values["allow_tools"] = listed("RIPIENO_ALLOW_TOOLS")
        values["tool_seconds"] = variable("RIPIENO_TOOL_SECONDS")
    return Settings(**with_mcp({name: value for name, value in values.items() if value} | flags))


def callers_settings(operator: Settings, *, trusted: bool) -> type[Settings]:
    """The settings that a caller may choose. A `trusted` caller is the operator, in Studio."""
    allowed = [*_models(operator), *listed("RIPIENO_ALLOWED_MODELS")]
    has_acting_tools = bool(operator.mcp and operator.mcp.allow_tools)

    class Bounded(Settings):
        model_config = ConfigDict(json_schema_extra={HAS_ACTING_TOOLS: has_acting_tools})

        @model_validator(mode="before")
        @classmethod
        def drop_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
            # A null must not lift a limit, and a form sends its empty fields too.
            return {name: value for name, value in values.items() if value not in (None, "", [])}

        @model_validator(mode="after")
        def within_policy(self) -> Self:
            for model in _models(self):
                free = trusted and not str(model).startswith("local:")
                if not free and model not in allowed:
                    raise InputError(
                        f"This server does not allow the model {model!r:.100}. Its operator can add it to "
                        f"RIPIENO_ALLOWED_MODELS. Allowed: {', '.join(dict.fromkeys(allowed)) or 'none'}."
                    )
            if not trusted:
                _require_limits(self, operator)
            return self

    defaults: dict[str, Any] = {
        name: (field.rebuild_annotation(), Field(getattr(operator, name), description=field.description))
        for name, field in Settings.model_fields.items()
        if name in operator.model_fields_set
    }
    return create_model("Settings", __base__=Bounded, __doc__=Settings.__doc__, **defaults)


def require_cross_check_allowed(cross_check: bool, operator: Settings) -> None:
    """It costs calls, so a caller may turn it off, but not on."""
    if cross_check and not operator.cross_check:
        raise InputError("This server's operator has turned cross_check off. Leave it out.")


def tier_allowed(asked: ServiceTier | None, operator: Settings) -> ServiceTier | None:
    """A caller may choose a cheaper tier than the operator's, but no dearer one."""
    return min(operator.service_tier, asked, key=_dearness)


def _dearness(tier: ServiceTier | None) -> int:
    return get_args(ServiceTier).index(tier or "default")


def _models(settings: Settings) -> list[Any]:
    """Every model that the settings name."""
    agents = [agent["model"] for agent in seated(settings.agents or ())]
    named = [settings.model, settings.expert_model, settings.judge_model, *agents, *settings.experts.values()]
    return [model for model in named if model is not None]


def _require_limits(asked: Settings, operator: Settings) -> None:
    for name in CEILINGS:
        ceiling = getattr(operator, name)
        if ceiling is not None and getattr(asked, name) > ceiling:
            raise InputError(f"This server allows {name} of at most {ceiling:,}. Ask for no more.")
    if asked.sandbox not in (operator.sandbox, "off"):
        raise InputError(f"This server's sandbox is {operator.sandbox}. Choose that, or off.")
    require_cross_check_allowed(asked.cross_check, operator)
    if _dearness(asked.service_tier) > _dearness(operator.service_tier):
        raise InputError(
            f"This server allows no dearer service_tier than {operator.service_tier or 'default'}."
        )
    # The gate keeps a queue for each value, so even a lower one would add calls in flight.
    if asked.concurrency != operator.concurrency:
        raise InputError("This server's concurrency is fixed by its operator. Leave it out.")
