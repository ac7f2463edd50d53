"""Asks a provider to hold its reply to a JSON Schema, where its client has a way to."""

import json
from typing import Any

from langchain_core.language_models import BaseChatModel


def holding_to(chat: BaseChatModel, schema_text: str) -> dict[str, Any]:
    """The changes to the client's fields. `with_structured_output` won't do: it raises on a cut-off reply."""
    fields, schema = type(chat).model_fields, json.loads(schema_text)
    if "use_responses_api" in fields:
        return {"extra_body": {**(getattr(chat, "extra_body", None) or {}), **_for_openai(chat, schema)}}
    if "response_schema" in fields:  # Gemini
        return {"response_mime_type": "application/json", "response_schema": schema}
    if "output_config" in fields:  # Claude
        own = getattr(chat, "output_config", None) or {}
        return {"output_config": {**own, "format": {"type": "json_schema", "schema": schema}}}
    return {"format": schema} if "num_ctx" in fields else {}  # Ollama


def _for_openai(chat: Any, schema: dict[str, Any]) -> dict[str, Any]:
    named = {"name": "answer", "schema": schema, "strict": _is_closed(schema)}
    if chat._use_responses_api({}):
        return {"text": {"format": {"type": "json_schema", **named}}}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _is_closed(part: Any) -> bool:
    """Strict mode takes only objects that require all their properties, and allow no others."""
    if isinstance(part, list):
        return all(map(_is_closed, part))
    if not isinstance(part, dict):
        return True
    if part.get("type") == "object" or isinstance(part.get("properties"), dict):
        required = part.get("required") or ()
        if part.get("additionalProperties") is not False or any(
            name not in required for name in part.get("properties", ())
        ):
            return False
    return all(map(_is_closed, part.values()))
