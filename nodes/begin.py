"""The first node: reads the request, refuses what would fail later, and starts afresh."""

from typing import Any

from langgraph.types import Command, Overwrite

from ..runtime.admission import admit
from ..runtime.needs import NeedsOf
from ..runtime.request import last_request
from ..runtime.run import Run, fan_out
from ..runtime.shape import is_data_class
from ..state.channels import changes_to
from ..state.result import no_extras, no_usage
from ..state.state import GRAPH_VERSION, Ending


async def begin(needs: NeedsOf, then: str, run: Run) -> Command[Any]:
    request, aside, _ = await admit(needs, run.state, run.settings)
    readers = fan_out(("read", seat) for seat in range(len(request["showing"]["parts"])))
    update = {
        "version": GRAPH_VERSION,
        "request": changes_to(last_request(run.state), request),
        "asides": [aside] if aside["text"] or aside["images"] or aside["files"] else [],
        "data_class": schema if is_data_class(schema := run.state.get("schema")) else None,
        "round": 0,
        "panel": [],
        "stage": "answering",
        "escalated": False,
        "ending": Ending(answer=None, stop="rounds"),
        "answer": None,
        "status": "unanswered",
        "stop": None,
        "candidates": [],
        "explanation": "",
        **{name: empty for name, empty in no_extras().items() if name in run.state},
        "written": Overwrite([]),
        "limits": Overwrite([]),
        "seconds": Overwrite(0.0),
        "usage": Overwrite(no_usage()),
        "steps": Overwrite([]),
    }
    return Command(update=update, goto=readers or then)
