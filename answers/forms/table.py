"""The one place that says which form a request has."""

from pydantic import BaseModel

from ...state.request import FormName, Request
from .choices import Choices
from .code import Code, CodeForTests
from .data import Data
from .exact import Exact
from .form import Form
from .text import Text

FORMS: dict[str, Form] = {"exact": Exact(), "text": Text(), "code": Code(), "tests": CodeForTests()}


def form_of(
    request: Request, planned: FormName | None = None, data_class: type[BaseModel] | None = None
) -> Form:
    """The form of `auto`'s latest plan, which keeps to any that the user named. Else the request's own."""
    shape = request["shape"]
    if "schema" in shape:
        return Data(shape["schema"], data_class)
    return Choices(shape["choices"]) if "choices" in shape else FORMS[planned or request["form"] or "exact"]
