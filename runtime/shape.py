"""Reads the inputs that say what shape the answer takes."""

from collections.abc import Sequence
from typing import Any, TypeGuard

from pydantic import BaseModel, PydanticUserError

from ..answers.structured.choices import require_choices
from ..state.errors import InputError
from ..state.request import FormName, Shape


def is_data_class(schema: object) -> TypeGuard[type[BaseModel]]:
    return isinstance(schema, type) and issubclass(schema, BaseModel)


def json_schema_of(data_class: type[BaseModel]) -> dict[str, Any]:
    try:
        return data_class.model_json_schema()
    except PydanticUserError as error:
        raise InputError(f"{data_class.__name__} has no JSON Schema: {error.message}") from None


def read_shape(schema: Any, choices: Sequence[str] | None, form: FormName | None) -> Shape:
    """Blocks."""
    if schema is not None and choices:
        raise InputError("Give a schema or choices, not both. A schema's `enum` lists a field's choices.")
    if form not in (None, "exact"):
        raise InputError(f"A schema or choices can't go with tests or the form {form}. Leave one out.")
    if choices:
        require_choices(choices)
        return Shape(choices=list(choices))
    from ..answers.structured.schemas import schema_text  # Slow to import.

    text = schema_text(json_schema_of(schema) if is_data_class(schema) else schema)
    return Shape(schema=text, has_class=is_data_class(schema))
