"""What is shown of a logged sample, in the output's columns and in a review. It reads no file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

from typing_extensions import TypedDict

from ...answers.evidence.placing import doubts_in_context
from ...answers.evidence.telling import answer_as_read
from ...answers.evidence.wording import brief
from ...answers.structured.fields import Path, key_of, path_name, same_data
from ...answers.structured.json_text import as_json, from_json
from ...state.result import Result
from ...state.steps import Doubt, Source
from ..log import Entry
from ..tables.fields import value_at

WHOLE = path_name(())

_PAGE = re.compile(r"pages? (\d+)")
_STEP = re.compile(r"[.\[]")

Item = TypeVar("Item")


class FieldFinding(TypedDict):
    path: str
    value: Any
    confidence: float | None
    rivals: list[Any]
    doubts: list[str]
    quote: str | None
    page: int | None
    place: str | None
    """Where the quote is, in words, since not every file has pages."""


class Findings:
    """`verdict` is the right answer as a person gave it. What was found of a value that they replaced is left
    out. A row that is not answered has at most a heading for its sample.
    """

    def __init__(self, sample: Entry, has_schema: bool, verdict: str | None = None) -> None:
        self.sample, self.has_schema = sample, has_schema
        self.is_reviewed = verdict is not None
        self.model_answer: str | None = sample.get("answer")
        said = None if self.model_answer is None else answer_as_read(cast(Result, sample))
        # The logged `data` has lost the digits that a float can't hold.
        self.model_data = from_json(said) if has_schema and said is not None else None
        self.data = from_json(verdict) if has_schema and verdict is not None else self.model_data
        is_same = same_data(self.data, self.model_data) if has_schema else verdict == said
        self.is_corrected = self.is_reviewed and not (is_same and said is not None)
        self.answer = self.model_answer if verdict in (None, said) else verdict
        """As it now stands."""
        self.confidence: float | None = None if self.is_corrected else sample.get("confidence")
        self.remarks: list[str] = sample.get("remarks", [])

    @cached_property
    def rivals(self) -> list[str]:
        """The other answers that were given, the best supported first."""
        given = [one["answer"] for one in self.sample.get("candidates", ())]
        return [one for one in given[self.model_answer is not None :] if one != self.answer]

    @cached_property
    def doubts(self) -> list[Doubt]:
        logged = self.sample["doubts"] if "doubts" in self.sample else self._doubts_from_votes()
        return [doubt for doubt in logged if self._stands(doubt["about"])]

    @cached_property
    def disputed_fields(self) -> list[str]:
        return list(filter(self._stands, self.sample.get("disputed_fields") or ()))

    @cached_property
    def sources(self) -> list[Source]:
        return [one for one in self.sample.get("sources", ()) if self._stands(one.get("about", ""))]

    def in_words(self, doubts: list[Doubt]) -> list[str]:
        """Each doubt as a reader needs it who sees no marks in the answer."""
        return doubts_in_context(cast(Result, self.sample), doubts) if doubts else []

    def fields(self, declared: Iterable[Path] = ()) -> list[FieldFinding]:
        """Every field of the value, and those of `declared` that it lacks. A plain list is one field."""
        if not self.has_schema:
            return []
        paths = [path for field in declared for path in _paths(value_at(self.data, field), field)]
        own = [path for path in _paths(self.data, ()) if value_at(self.data, path) is not None or not paths]
        return [self.field(path) for path in dict.fromkeys([*paths, *own])]

    def field(self, path: Path) -> FieldFinding:
        """A list or an object has the doubts and quotes of all within it, and their lowest confidence."""
        name, value = path_name(path), value_at(self.data, path)
        is_ours = not self.is_changed(path)
        # What is said of a list or an object as a whole is also about each field within it.
        holders = _outer(name)[-2:0:-1]
        sources = self._sources.get(name) if path else self.sources
        sources = sources or [one for outer in holders for one in self._sources_about.get(outer, ())]
        doubts = [
            *self._doubts.get(name, ()),
            *(one for outer in holders for one in self._doubts_about.get(outer, ())),
        ]
        page = _PAGE.search(sources[0]["place"]) if sources else None
        return FieldFinding(
            path=name,
            value=value,
            confidence=min(self._confidences.get(name, ()), default=None) if is_ours else None,
            rivals=self._rivals_at(path) if name in self._disputed else [],
            doubts=[doubt["text"] for doubt in doubts],
            quote="\n".join(dict.fromkeys(one["quote"] for one in sources)) or None,
            page=int(page[1]) if page else None,
            place="; ".join(dict.fromkeys(one["place"] for one in sources)) or None,
        )

    def is_changed(self, path: Path) -> bool:
        """Whether a person replaced the model's value there."""
        return self.is_corrected and (
            not path or not same_data(value_at(self.data, path), value_at(self.model_data, path))
        )

    def _stands(self, about: str) -> bool:
        """Whether what the model had there is still the answer's."""
        return not self.is_corrected or (self.has_schema and bool(about) and about not in self._changed)

    @cached_property
    def _changed(self) -> set[str]:
        paths = {*_every_path(self.data, ()), *_every_path(self.model_data, ())}
        return {path_name(path) for path in paths if self.is_changed(path)}

    @cached_property
    def _doubts(self) -> dict[str, list[Doubt]]:
        return _by_field((doubt["about"], doubt) for doubt in self.doubts)

    @cached_property
    def _sources(self) -> dict[str, list[Source]]:
        return _by_field((source.get("about", ""), source) for source in self.sources)

    @cached_property
    def _doubts_about(self) -> dict[str, list[Doubt]]:
        return _grouped((doubt["about"], doubt) for doubt in self.doubts)

    @cached_property
    def _sources_about(self) -> dict[str, list[Source]]:
        return _grouped((source.get("about", ""), source) for source in self.sources)

    @cached_property
    def _confidences(self) -> dict[str, list[float]]:
        return _by_field((self.sample.get("field_confidence") or {}).items())

    @cached_property
    def _disputed(self) -> dict[str, list[str]]:
        return _by_field((name, name) for name in self.sample.get("disputed_fields") or ())

    @cached_property
    def _given(self) -> list[Any]:
        return [from_json(one["answer"]) for one in self.sample.get("candidates", ())]

    def _rivals_at(self, path: Path) -> list[Any]:
        own, given = value_at(self.data, path), (value_at(data, path) for data in self._given)
        return list({key_of(value): value for value in given if not same_data(value, own)}.values())

    def _doubts_from_votes(self) -> list[Doubt]:
        """Versions up to 0.2.0 logged no doubts, but only who was outvoted."""
        if self.sample.get("status") != "disputed":
            return []
        if not (self.has_schema and self._disputed):
            return [Doubt(kind="rival", about="", text=_gave([one])) for one in self.rivals]
        return [
            Doubt(kind="rival", about=name, text=_gave(map(as_json, rivals), f" for {name}"))
            for path in _every_path(self.model_data, ())
            if (name := path_name(path)) in self._disputed.get(name, ()) and (rivals := self._rivals_at(path))
        ]


def _gave(values: Iterable[str], where: str = "") -> str:
    return f"Another attempt gave {' or '.join(brief(value, 100) for value in values)}{where}."


def _outer(name: str) -> list[str]:
    """The names of the whole value, of each list or object that holds this field, and of the field."""
    return [WHOLE, *(name[: step.start()] for step in _STEP.finditer(name) if step.start()), name]


def _by_field(items: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    """Each item under its own field, and under all that hold that field."""
    return _grouped((outer, item) for name, item in items for outer in dict.fromkeys(_outer(name)))


def _grouped(items: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = defaultdict(list)
    for name, item in items:
        found[name].append(item)
    return found


def _inner(value: Any) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def _paths(value: Any, path: Path) -> Iterator[Path]:
    holds_others = isinstance(value, list) and any(isinstance(one, dict | list) for one in value)
    if holds_others or (isinstance(value, dict) and value):
        for key, inner in _inner(value):
            yield from _paths(inner, (*path, key))
    else:
        yield path


def _every_path(value: Any, path: Path) -> Iterator[Path]:
    yield path
    for key, inner in _inner(value):
        yield from _every_path(inner, (*path, key))
