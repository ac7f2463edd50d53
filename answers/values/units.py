"""Whether two words after a number name the same unit. Nothing is converted: 3 kg is not 3000 g."""

import re
import threading
from functools import cache
from typing import Any

from .number_words import multiplies

CURRENCIES = "$€£¥₹"

_SYMBOLS = {
    **dict.fromkeys(("percent", "per cent"), "%"),
    **dict.fromkeys(("dollar", "dollars", "usd"), "$"),
    **dict.fromkeys(("euro", "euros", "eur"), "€"),
    **dict.fromkeys(("degree", "degrees"), "°"),
    "gbp": "£",
}
_SCALES = ("c", "celsius", "f", "fahrenheit")
_loading = threading.Lock()


def symbol(unit: str) -> str:
    first, _, rest = unit.partition(" ")
    if rest and (sign := _SYMBOLS.get(first.casefold())):
        return f"°{rest[0].upper()}" if sign == "°" and rest.casefold() in _SCALES else f"{sign} {rest}"
    return _SYMBOLS.get(unit.casefold(), unit)


def same_unit(first: str, second: str) -> bool:
    """May block for half a second the first time, while the list of units loads."""
    if first == second:
        return True
    if first[0] in CURRENCIES and second[0] in CURRENCIES:
        purposes = first[1:].strip(), second[1:].strip()
        return first[0] == second[0] and all(purposes) and same_unit(*purposes)
    names = _unit_names(first), _unit_names(second)
    if all(names):
        return "".join(names[0]).replace("/", "_per_") == "".join(names[1]).replace("/", "_per_")
    # One is a thing that was counted, or a unit in capitals. Only mixed case tells anything, as in MBps.
    plain_case = all(unit.islower() or unit.isupper() or unit.istitle() for unit in (first, second))
    return plain_case and first.casefold().removesuffix("s") == second.casefold().removesuffix("s")


def is_unit(unit: str) -> bool:
    """Whether it is a currency's sign or a unit of measure, and nothing else."""
    if unit[0] in CURRENCIES:
        return len(unit) == 1
    # The library has a fifth and a quarter among its units.
    known = _unit_names(unit) or (unit.isupper() and _unit_names(unit.lower()))
    return bool(known) and not any(map(multiplies, unit.split()))


def _unit_names(unit: str) -> list[str]:
    """The library's name for each part, such as kilometer, / and hour. Empty if one is unknown."""
    with _loading:
        registry = _registry()
        names = []
        for part in re.findall(r"[^\s/^]+|[/^]", unit.replace(" per ", "/")):
            readings = registry.parse_unit_name(part)
            if not readings and part.isalpha():
                return []
            names.append("".join(readings[0]) if readings else part)
        return names


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry()
