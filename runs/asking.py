"""Asks a question in this process, and knows what was spent even if the run fails."""

from functools import reduce
from typing import Any

from .. import api
from ..runtime.ledger import ledger
from ..state.errors import ServiceError
from ..state.result import Result, add_usage, no_usage
from .failures import SpentBeforeFailing


async def ask_here(question: str, *, strategy: str, **arguments: Any) -> Result:
    with ledger() as spent:
        try:
            return await api.aask(question, strategy=strategy, **arguments)
        except ServiceError as error:
            raise SpentBeforeFailing(str(error), reduce(add_usage, spent, no_usage())) from error
