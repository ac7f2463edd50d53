"""Asks a provider to hold its reply to a JSON Schema, where its client has a way to."""

import json
from functools import lru_cache
from typing import Any

from langchain_core.language_models import BaseChatModel

from .providers import is_ollama, is_openai, speaks_openai
from .strict import Json, is_recursive, strict_form


def holding_to(chat: BaseChatModel, schema_text: str) -> dict[str, Any]:
    """The changes to the client's fields. `with_structured_output` won't do: it raises on a cut-off reply."""
    fields, schema = type(chat).model_fields, json.loads(schema_text)
    if speaks_openai(chat):
        return _for_openai(chat, schema)
    if "response_schema" in fields:  # Gemini
        return {"response_mime_type": "application/json", "response_schema": schema}
    if "anthropic_api_url" in fields:
        return _for_claude(chat, schema)
    return {"format": schema} if is_ollama(chat) else {}


def adds_nulls(chat: BaseChatModel, schema_text: str) -> bool:
    """Whether this client's strict schema allows a null where the user's allows only a missing key."""
    return speaks_openai(chat) and _needs_nulls(schema_text)


@lru_cache(maxsize=64)
def _needs_nulls(schema_text: str) -> bool:
    schema = json.loads(schema_text)
    differs = strict_form(schema, nulls=True) != strict_form(schema, nulls=False)
    return differs and _openais(schema) is not None


def _openais(schema: Json) -> Json | None:
    # The SDK's public function takes only a Pydantic class.
    from openai.lib._pydantic import _ensure_strict_json_schema

    strict = strict_form(schema, nulls=True)
    if strict is None or strict.get("type") != "object":
        return None
    return _ensure_strict_json_schema(strict, path=(), root=strict)


def _for_openai(chat: Any, schema: Json) -> dict[str, Any]:
    strict = _openais(schema)
    # Compatible servers such as llama.cpp and vLLM enforce far more than strict mode can express.
    if strict is None and is_openai(chat.openai_api_base):
        return {}
    named = {"name": "answer", "schema": strict or schema, "strict": strict is not None}
    if chat._use_responses_api({}):
        # This `text` takes the place of the client's, in which the verbosity goes.
        verbosity = {"verbosity": chat.verbosity} if chat.verbosity else {}
        asked = {"text": {"format": {"type": "json_schema", **named}, **verbosity}}
    else:
        asked = {"response_format": {"type": "json_schema", "json_schema": named}}
    return {"extra_body": {**(chat.extra_body or {}), **asked}}


def _for_claude(chat: Any, schema: Json) -> dict[str, Any]:
    """Claude may leave an optional field out, so it needs no nulls."""
    from anthropic import transform_schema

    strict = strict_form(schema, nulls=False)
    if strict is None or is_recursive(strict):
        return {}
    asked = {"type": "json_schema", "schema": transform_schema(strict)}
    return {"output_config": {**(chat.output_config or {}), "format": asked}}
