"""The forms whose answers must be valid. A reply that isn't goes back to its author with the reason."""

import ast
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from ...state.request import Shape
from ..replies.marks import YOUR_ANSWER, final_block
from .choices import read_choice
from .fields import Ballot, FieldVote, path_name, same_data, vote_by_field
from .json_text import as_json, read_json


class Structured(ABC):
    voted_on = True
    has_sources = True

    @abstractmethod
    def valid_answer(self, reply: str) -> str:
        """Raises ValueError with the reason why the reply has none."""

    @abstractmethod
    def shape(self) -> str:
        """What a valid answer is, in words."""

    @abstractmethod
    def instruction(self) -> str: ...

    @abstractmethod
    def direct_instruction(self) -> str:
        """For a reply that is the answer alone, which a provider can hold to `response_schema`."""

    @abstractmethod
    def program_instruction(self) -> str: ...

    @abstractmethod
    def response_schema(self) -> str: ...

    def valid_result(self, result: str) -> str:
        """`valid_answer`, for what a program gave."""
        return self.valid_answer(result)

    def read(self, reply: str) -> str | None:
        with suppress(ValueError):
            return self.valid_answer(reply)
        return None

    def read_marked(self, text: str) -> str | None:
        return self.read(text)

    def same(self, first: str, second: str) -> bool:
        return first == second


class Choices(Structured):
    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = choices

    def valid_answer(self, reply: str) -> str:
        return read_choice(reply, self.choices)

    def instruction(self) -> str:
        ending = f"End your reply with that choice alone, in this form:\n\n{final_block(YOUR_ANSWER)}"
        return f"{self.shape()}\n\n{ending}"

    def direct_instruction(self) -> str:
        return f"{self.shape()}\n\nReply with that choice alone."

    def program_instruction(self) -> str:
        return f"{self.shape()}\n\nSet `ans` to that choice."

    def response_schema(self) -> str:
        # Providers take only an object.
        answer = {"answer": {"type": "string", "enum": list(self.choices)}}
        return as_json(
            {"type": "object", "properties": answer, "required": ["answer"], "additionalProperties": False}
        )

    def shape(self) -> str:
        return "\n".join(["The answer is exactly one of these:", *(f"- {one}" for one in self.choices)])


class Data(Structured):
    """A JSON value. The answer is its text, on one line."""

    def __init__(self, schema: str, data_class: type[BaseModel] | None = None) -> None:
        self.schema, self.data_class = schema, data_class

    def valid_answer(self, reply: str) -> str:
        return self.valid_value(read_json(reply))

    def valid_result(self, result: str) -> str:
        """JSON text, or a dictionary or list as Python prints it."""
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            result = result if _is_json(result) else json.dumps(ast.literal_eval(result))
        return self.valid_answer(result)

    def valid_value(self, value: Any) -> str:
        from .schemas import load_schema  # Most runs have no schema, and jsonschema is slow to import.

        answer = as_json(value)
        if reason := load_schema(self.schema).objection(value) or self._class_objection(answer):
            raise ValueError(reason)
        return answer

    def same(self, first: str, second: str) -> bool:
        return same_data(json.loads(first), json.loads(second))

    def vote(self, answers: Sequence[tuple[str, float]]) -> FieldVote:
        """Votes field by field among pairs of an answer and its weight. An earlier one wins a tie."""
        from .schemas import load_schema

        ballots = [Ballot(json.loads(text), weight, voter) for voter, (text, weight) in enumerate(answers)]
        return vote_by_field(ballots, load_schema(self.schema).names)

    def instruction(self) -> str:
        return f"{self.shape()}\n\nEnd your reply with that value, in one ```json block."

    def direct_instruction(self) -> str:
        return f"{self.shape()}\n\nReply with that value alone, not the schema."

    def program_instruction(self) -> str:
        return f"{self.shape()}\n\nSet `ans` to that value as JSON text, with json.dumps."

    def response_schema(self) -> str:
        return self.schema

    def shape(self) -> str:
        return f"The answer is one JSON value that is valid under this JSON Schema:\n{self.schema}"

    def _class_objection(self, answer: str) -> str | None:
        try:
            if self.data_class:
                self.data_class.model_validate_json(answer)
        except ValidationError as error:
            return "\n".join(f"{path_name(one['loc'])}: {one['msg']}" for one in error.errors()[:8])
        return None


def shape_in_words(shape: Shape) -> str:
    if "schema" in shape:
        return Data(shape["schema"]).shape()
    return Choices(shape["choices"]).shape() if "choices" in shape else ""


def _is_json(text: str) -> bool:
    with suppress(ValueError):
        json.loads(text)
        return True
    return False
