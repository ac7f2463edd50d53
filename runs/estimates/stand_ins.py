"""Made-up replies, which agree with each other and are about as long as a model's."""

import json
from contextlib import suppress
from typing import Any

from ...answers.replies.marks import final_block
from ...methods.reasoning.table import METHODS
from ...methods.writing import CALCULATION
from ...models.call import Call
from ...models.tokens import likely_tokens
from ...state.steps import WRITER
from ..jobs import SampleJob

REPLY_TOKENS = 250
"""Of a reply that reasons, or is a text."""
CONSULTATIONS = 2
"""How often a conductor asks an expert."""
_ITEMS, _DEPTH = 3, 8
_SENTENCE = "This stands in for what a model would write. "
_FORMATS = {"date": "2000-01-01", "date-time": "2000-01-01T00:00:00Z", "email": "someone@example.com"}


class StandIns:
    def __init__(self, job: SampleJob, kind: str) -> None:
        """`kind` is what the plan says."""
        self._kind, self._answer, self._consulted = kind, _answer_to(job), 0

    def reply(self, call: Call) -> str:
        method, prose = METHODS.get(call.role), _SENTENCE * (REPLY_TOKENS // likely_tokens(_SENTENCE))
        if call.role == "plan":
            return self._kind
        if call.role == CALCULATION or (method and method.runs_program):
            return f"{prose}\n\n```python\nans = {self._answer!r}\n```"
        if call.role == "conductor" and self._consulted < CONSULTATIONS:
            self._consulted += 1
            return f'Expert Analyst:\n"""\n{prose}\n"""'
        if call.role in (WRITER, "witness", "reader", "condenser", "preparation", "expert"):
            return prose
        if call.schema or (method and method.manner == "direct"):
            return final_block(self._answer)
        return f"{prose}\n\n{final_block(self._answer)}"


def _answer_to(job: SampleJob) -> str:
    if job.draft is not None:
        return job.draft
    if (schema := job.inputs.get("schema")) is not None:
        with suppress(TypeError, ValueError, LookupError):  # The run then ends at its first answers.
            return json.dumps(_example(schema, schema, _DEPTH))
    return (job.inputs.get("choices") or ["Something"])[0]


def _example(part: Any, root: dict[str, Any], depth: int) -> Any:
    """A value that fits most schemas."""
    if not (isinstance(part, dict) and depth):
        return None
    if "$ref" in part:
        target = root
        for key in part["$ref"].split("/")[1:]:
            target = target[key]
        return _example(target, root, depth - 1)
    if "const" in part or "enum" in part:
        return part["const"] if "const" in part else part["enum"][0]
    if options := part.get("anyOf") or part.get("oneOf") or part.get("allOf"):
        return _example(options[0], root, depth - 1)
    kind = part.get("type", "object" if "properties" in part else "string")
    match kind if isinstance(kind, str) else kind[0]:
        case "object":
            return {name: _example(one, root, depth - 1) for name, one in part.get("properties", {}).items()}
        case "array":
            # Only the outer lists are filled, or a schema that nests itself would grow without end.
            count = max(part.get("minItems", 0), min(part.get("maxItems", _ITEMS), _ITEMS * (depth > 4)))
            return [_example(part.get("items", {}), root, depth - 1)] * min(count, 100)
        case "number" | "integer":
            return part.get("minimum", part.get("maximum", part.get("exclusiveMinimum", 0) + 1))
        case "string":
            return _FORMATS.get(part.get("format", ""), "A few plain words"[: part.get("maxLength")])
        case other:
            return True if other == "boolean" else None
