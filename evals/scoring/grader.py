"""A model marks an answer against the expected one, where no rule could."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from langchain_core.messages import HumanMessage

from ...models.call import Call, Sharing
from ...runs.failures import SpentBeforeFailing
from ...runtime.journal import paying
from ...state.errors import ServiceError
from ...state.result import Usage, add_usage, no_usage
from ...state.settings import Model, Settings

# A reply that holds no mark is asked for again, with more variety each time.
TEMPERATURES = (0.0, 0.5, 1.0)
_MARK = re.compile(r"\W*(?:[A-Za-z ]{1,30}\W+)?(?<![-.])(0(?:\.\d+)?|1(?:\.0+)?)(?![\d/]|[.,]\d)")


async def grade(
    rules: str, case: Mapping[str, object], model: Model, settings: Settings
) -> tuple[float, Usage]:
    """A mark from 0 to 1, and what it cost. The case stands in `rules` as JSON, so that it stays text."""
    usage = no_usage()
    text = rules.format(case=json.dumps(case, ensure_ascii=False, indent=1))
    alone = Sharing(hash(text), is_expected=False)  # Or some providers would bill it for caching the prompt.
    asked = Call.under(
        settings, model, [HumanMessage(text)], role="grader", speaker="Grader", is_brief=True, sharing=alone
    )
    for temperature in TEMPERATURES:
        call = replace(asked, temperature=temperature)
        async with paying(call, [], None) as payment:
            try:
                reply = await payment.send(call)
            except ServiceError as error:
                raise SpentBeforeFailing(str(error), add_usage(usage, payment.cost)) from error
        usage = add_usage(usage, reply.usage)
        if not reply.flaw and (mark := _MARK.match(reply.text[:200])):
            return float(mark[1]), usage
    raise SpentBeforeFailing("The grader gave no mark from 0 to 1. Run again, or choose another.", usage)
