"""The first node: reads the request, refuses what would fail later, and starts afresh."""

from langchain_core.messages import HumanMessage
from langgraph.types import Overwrite

from ..runtime.needs import NeedsOf, admit
from ..runtime.request import read_request
from ..runtime.run import Run, Update
from ..state.result import no_usage
from ..state.state import GRAPH_VERSION, Ending


async def begin(needs: NeedsOf, run: Run) -> Update:
    request = await read_request(run.state, run.settings)
    await admit(needs, request, run.settings)
    return {
        "version": GRAPH_VERSION,
        "request": request,
        "messages": [HumanMessage(request["question"])] if run.state.get("question") else [],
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
        "limits": Overwrite([]),
        "seconds": Overwrite(0.0),
        "usage": Overwrite(no_usage()),
        "steps": Overwrite([]),
    }
