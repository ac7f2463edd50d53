"""The conductor's turn, and what follows a turn that went wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..methods.briefing import brief
from ..methods.code import requested_code
from ..methods.conductor import FORMAT_ERROR, conductor_prompt
from ..methods.turns import Turn, read_turn
from ..models.names import label
from ..runtime.run import Prompt, Run, Update, fan_out, transcribe
from ..state.result import Step
from ..tools.checks import wants_code
from ..tools.experts import describe, is_model, is_python, require_experts, title
from .begin import Needs
from .check import accepted

CALLS_FOR_ANOTHER_ROUND = 3
"""This turn, an expert's reply, and the next turn."""


@dataclass(frozen=True)
class Conductor:
    rounds: int = 16
    gives_up: bool = False
    """Whether a second format error in a row ends its work. A model that makes two seldom recovers."""

    def needs(self, run: Run) -> Needs:
        settings = run.settings
        require_experts(settings.experts)
        models = [run.model, settings.expert_model, *settings.experts.values()]
        return Needs([model for model in models if is_model(model)], sandbox=settings.sandbox != "off")

    async def turn(self, run: Run) -> Update:
        steps = run.state["steps"]
        start = next((n for n, step in enumerate(steps) if step["kind"] == "conductor"), len(steps))
        earlier_work, history = steps[:start], steps[start:]
        turns = [step for step in history if step["kind"] == "conductor"]
        rounds_left = (run.settings.rounds or self.rounds) - len(turns)
        if accepted(run, turns[-1:]) or rounds_left <= 0 or run.state["limits"]:
            return {"next": "finish"}

        last = (
            rounds_left == 1 or run.settings.max_calls - run.state["usage"]["calls"] < CALLS_FOR_ANOTHER_ROUND
        )
        run.state = {**run.state, "round": run.state["round"] + 1}
        reply = await run.ask("Conductor", run.model, _prompts(run, earlier_work, history, len(turns), last))
        turn = Turn(transcribe(reply)) if reply.flaw else read_turn(reply.text)

        stuck = not turn.consultations and any(step["kind"] == "error" for step in history[-1:])
        if turn.answer is not None:
            if wants_code(run.state["request"]["check"]):
                turn = replace(turn, answer=requested_code(turn.answer, turn.answer))
            following = "check" if run.state["request"]["checked"] else "finish"
        elif rounds_left == 1 or (stuck and self.gives_up):
            following = "finish"
        else:
            following = fan_out(("expert", seat) for seat in range(len(turn.consultations))) or "error"
        step = run.step("conductor", "Conductor", turn.text, model=label(run.model), answer=turn.answer)
        return {"round": run.state["round"], "steps": [step], "next": following}


async def error(run: Run) -> Update:
    return {"steps": [run.step("error", "Format error", FORMAT_ERROR)]}


def _prompts(
    run: Run, earlier_work: list[Step], history: list[Step], turns: int, last: bool
) -> Iterator[Prompt]:
    """The whole history; then with ever more of the oldest replies shortened; then with files cut too."""
    experts = {
        title(name): describe(one) for name, one in run.settings.experts.items() if not is_python(name)
    }
    for shortened, tight in (
        (0, False),
        (turns // 2, False),
        (turns - 1, False),
        (turns, False),
        (turns, True),
    ):
        yield conductor_prompt(
            replace(run.context(), tight=tight),
            history,
            python=run.settings.sandbox != "off",
            experts=experts,
            briefing=brief(earlier_work, tight),
            last=last,
            shortened=shortened,
        )
