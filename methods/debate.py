"""Diverse debate: what each agent is told, from its own history and the others'."""

from collections.abc import Sequence
from itertools import groupby

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..answers.forms.form import Form
from ..answers.replies.statement import Invitation
from ..state.state import Agent
from ..state.steps import Attempt, Step
from .context import Context, paragraphs, shorten
from .feedback import check_report, program_report
from .files import file_advice, sandbox_contents
from .history import consulted
from .reasoning.method import Method
from .reasoning.table import METHODS
from .tool_calls import notes_on

_RECONSIDER = "Weigh these against your own work; any of them may be wrong. Then answer the question again."
# Where only programs answer, no reasoned answer is there to supply a unit or a rounding.
_PRESENTABLE = (
    "The user is shown `ans` as it is: leave a whole number as it is, shorten a long decimal, and keep a "
    "currency."
)
_PRINTING = (
    "Print nothing but what the user must be told beside the answer, in whole sentences: any rows that you "
    "left out and how many, and anything that you had to assume."
)
_RETRY = "Find the mistake, and answer the question again."


def agent_prompt(
    context: Context, steps: Sequence[Step], agent: Agent, form: Form, invited: Invitation, *, preparing: bool
) -> list[BaseMessage]:
    """The agent's history, ending in the request for its preparation or its solution."""
    method = METHODS[agent["method"]]
    solving = _solving(context, steps, method, form, invited)
    requests = {"preparation": method.preparation, "agent": solving}

    asked: list[str] = []
    said: list[str] = []
    tools = context.request.get("tools")
    news = paragraphs(context.question(), consulted(steps), notes_on(tools) if tools else "")
    for _, group in groupby(steps, key=lambda step: step["round"]):
        round_steps = list(group)
        for step in round_steps:
            if step["kind"] in requests and step.get("seat") == agent["seat"]:
                asked.append(paragraphs(news, requests[step["kind"]]))
                said.append((shorten(step["text"]) if context.short else step["text"]) or "…")
                news = _news(round_steps, agent, context.short) if step["kind"] == "agent" else ""
    asked.append(paragraphs(news, requests["preparation" if preparing else "agent"]))

    example: list[BaseMessage] = []
    if shown := shown_example(context, steps, method):
        example = [HumanMessage(paragraphs(shown[0], method.instruction)), AIMessage(shown[1])]
    messages = context.opening(asked[0], example=example)
    for reply, request in zip(said, asked[1:], strict=True):
        messages += [AIMessage(reply), HumanMessage(request)]
    return messages


def shown_example(context: Context, steps: Sequence[Step], method: Method) -> tuple[str, str] | None:
    """None for a long prompt, which it would keep from sharing the other agents' cache entry."""
    is_auto = any(step["kind"] == "plan" for step in steps)
    is_long = method.example and (context.has_long_files or (is_auto and context.is_costly))
    return None if is_long else method.example


def _solving(context: Context, steps: Sequence[Step], method: Method, form: Form, invited: Invitation) -> str:
    files, asides = context.request["files"], form.asides(method.manner, invited)
    parts = [method.instruction, form.instruction(method.manner, invited)]
    if method.runs_program:
        unaided = form.is_short and any(
            step["kind"] == "plan" and step["work"] == "computing" for step in steps
        )
        parts += [_PRESENTABLE * unaided, file_advice(files)]
        if invited.remarks:
            parts += [sandbox_contents(files), _PRINTING * bool(files)]
        parts.append("Only the sources may follow the block." * invited.quotes)
    return paragraphs(*asides, " ".join(filter(None, parts)))


def solution(round_steps: Sequence[Step], turn: Attempt, short: bool = False) -> str:
    """An agent's message as others see it: its reasoning, and what came of it."""
    text = shorten(turn["text"]) if short else turn["text"]
    return f"<solution>\n{paragraphs(text, _outcome(round_steps, turn))}\n</solution>"


def _news(round_steps: Sequence[Step], agent: Agent, short: bool) -> str:
    """What an agent learns after a round."""
    turns = [step for step in round_steps if step["kind"] == "agent"]
    own = next(turn for turn in turns if turn["seat"] == agent["seat"])
    outcome = _outcome(round_steps, own)
    others = [
        f"Another agent ({turn['speaker']}) wrote:\n{solution(round_steps, turn, short)}"
        for turn in turns
        if turn is not own
    ]
    if not others:
        return paragraphs(outcome, outcome and _RETRY)
    notes = [f"Where the solutions differ:\n{step['text']}" for step in round_steps if step["kind"] == "note"]
    return paragraphs(outcome, *others, *notes, _RECONSIDER)


def _outcome(round_steps: Sequence[Step], turn: Attempt) -> str:
    runs = [step for step in round_steps if step["kind"] == "program" and step["seat"] == turn["seat"]]
    answer = (runs[0] if runs else turn).get("answer")
    checks = [step for step in round_steps if step["kind"] == "check" and step["answer"] == answer]
    return paragraphs(*map(program_report, runs), *map(check_report, checks))
