"""A strategy with settings of its own, written NAME:setting=value,setting=value."""

import re
from dataclasses import dataclass
from typing import Any

from ..state.errors import InputError
from ..state.settings import Settings

# A comma inside a value, as in a model's path, starts no new setting.
_NEXT_SETTING = re.compile(r",(?=\s*+[\w-]++\s*+=)")


@dataclass(frozen=True)
class Variant:
    label: str
    strategy: str
    settings: dict[str, Any]


def parse_variant(text: str, shared: dict[str, Any]) -> Variant:
    """The variant's own settings are laid over the shared ones."""
    label = text.strip()
    strategy, colon, assignments = label.partition(":")
    own: dict[str, Any] = {}
    for assignment in _NEXT_SETTING.split(assignments) if colon else ():
        name, _, value = (part.strip() for part in assignment.partition("="))
        name = name.replace("-", "_")
        if not value or name in own:
            raise InputError(
                f"Give each setting of {strategy} once, with a value, as in "
                "'debate:agents=cot+program,rounds=3'."
            )
        own[name] = [agent.strip() for agent in value.split("+")] if name == "agents" else value
    checked = Settings(**shared | own)
    return Variant(label, strategy, shared | {name: getattr(checked, name) for name in own})


def parse_variants(texts: list[str], shared: dict[str, Any]) -> list[Variant]:
    variants = (parse_variant(text, shared) for text in texts)
    return list({variant.label: variant for variant in variants}.values())
