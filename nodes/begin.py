"""The first node: reads the request, refuses what would fail later, and starts afresh."""

from typing import Any

from langgraph.types import Command, Overwrite

from ..runtime.admission import admit
from ..runtime.needs import Needs, NeedsOf
from ..runtime.request import last_request
from ..runtime.run import Run, fan_out
from ..runtime.shape import is_data_class
from ..state.channels import changes_to
from ..state.mcp import McpTool
from ..state.result import no_extras, no_usage
from ..state.settings import Settings
from ..state.state import GRAPH_VERSION, Ending
from ..state.steps import Note
from ..tools.mcp.tools import describe_withheld, list_tools


async def begin(needs: NeedsOf, then: str, run: Run) -> Command[Any]:
    request, aside, _ = await admit(needs, run.state, run.settings)
    # Here and not in `admit`, so that a server that won't start leaves a run to resume.
    used = needs(request, run.settings)
    mcp = run.settings.mcp if used.conducts else None
    request["tools"] = await list_tools(mcp, run.settings.experts) if mcp else []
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
        "confidence": None,
        "doubts": [],
        "remarks": [],
        "stop": None,
        "candidates": [],
        "explanation": "",
        **{name: empty for name, empty in no_extras().items() if name in run.state},
        "written": Overwrite([]),
        "limits": Overwrite([]),
        "overflows": Overwrite([]),
        "waiting": Overwrite([]),
        "blind": Overwrite([]),
        "seconds": Overwrite(0.0),
        "usage": Overwrite(no_usage()),
        "steps": Overwrite([*_notes_on(request["tools"]), *_unused(used, run.settings)]),
    }
    return Command(update=update, goto=readers or then)


def _unused(used: Needs, settings: Settings) -> list[Note]:
    remarks = []
    if (settings.experts or settings.mcp) and not used.conducts:
        remarks.append("This strategy has no conductor, so your tools and experts were not used.")
    if settings.agents and not used.seats_agents:
        remarks.append("This strategy chooses who answers, so your agents were not used.")
    return [Note(kind="note", speaker="Settings", round=0, text=" ".join(remarks), remarks=remarks)] * bool(
        remarks
    )


def _notes_on(tools: list[McpTool]) -> list[Note]:
    if not (withheld := [tool["expert"] for tool in tools if not tool["allowed"]]):
        return []
    return [Note(kind="note", speaker="Tools", round=0, text=describe_withheld(tools), withheld=withheld)]
