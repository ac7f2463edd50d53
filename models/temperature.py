"""The temperature of a call for which the user chose none."""

import re

from ..state.settings import Model
from .names import label
from .providers import is_local

STEADY = 0.1
SAMPLING = 0.7

# Google warns that Gemini 3 loops below its default. It also serves "-latest" and most of 2.5 with Gemini 3.
_HARMED_BY_A_LOW_ONE = re.compile(r"gemini-(?!1\.|2\.0)", re.IGNORECASE)


def default_temperature(model: Model, *, published: bool, repeated: bool) -> float | None:
    """`published` is for a paper's strategy. None leaves it to the provider, whose default samples."""
    if is_local(model) or (published and not _HARMED_BY_A_LOW_ONE.search(label(model))):
        return SAMPLING if repeated else STEADY
    return None
