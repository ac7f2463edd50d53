"""Validators for the fields of a request, whose errors lead to the field at fault."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from .refusal import Refusal

UNSUPPORTED = "unsupported_parameter"
NOTHING_IS_STORED = "Nothing is stored here, so send the whole conversation with each request"


def one_of(
    kinds: Mapping[str, type[BaseModel]], *, key: str = "type", default: str | None = None
) -> BeforeValidator:
    """Reads an object as the class that its `key` names. A union would put its tag in an error's path."""

    def read(value: Any) -> BaseModel:
        if not isinstance(value, dict):
            raise PydanticCustomError("invalid_value", "It must be an object")
        name = value.get(key) or default
        if not isinstance(name, str) or name not in kinds:
            # OpenAI keeps adding types, so one that is unknown here may well be valid there.
            code = UNSUPPORTED if key == "type" and isinstance(name, str) else "invalid_value"
            raise wrong(key, f"Use one of: {', '.join(kinds)}", code)
        return kinds[name].model_validate(value)

    return BeforeValidator(read)


def refused(advice: str, *harmless: Any) -> BeforeValidator:
    """For a field that can't be honoured, and that it would be a lie to ignore."""

    def check(value: Any) -> None:
        if value and value not in harmless:
            raise PydanticCustomError(UNSUPPORTED, "{advice}", {"advice": advice})

    return BeforeValidator(check)


def wrong(field: str, advice: str, code: str = "invalid_value") -> ValidationError:
    """For a validator of a whole object to blame one of its fields."""
    problem = PydanticCustomError(code, "{advice}", {"advice": advice})  # pyright: ignore[reportArgumentType]
    return ValidationError.from_exception_data("", [InitErrorDetails(type=problem, loc=(field,), input=None)])


def refusal_for(error: ValidationError) -> Refusal:
    problem = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step:.100}" for step in problem["loc"])
    param, advice = "".join(steps).removeprefix(".") or None, f"{problem['msg']:.300}"
    if problem["type"] == UNSUPPORTED:
        return Refusal(400, UNSUPPORTED, f"Ripieno can't honour {param}. {advice}.", param=param)
    return Refusal(400, "invalid_value", f"{param or 'The body'} is wrong. {advice}.", param=param)
