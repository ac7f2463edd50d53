"""A chat model that says what a test tells it to, and the pieces that its replies are made of."""

import inspect
import json

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from ripieno.methods import comparing, conductor, examining, judge, notes, plan, testing, writing
from ripieno.methods.reasoning.table import METHODS


def final(answer):
    return f'>> FINAL ANSWER:\n"""\n{answer}\n"""'


def consult(expert, instruction):
    return f'Expert {expert}:\n"""\n{instruction}\n"""'


def program(code):
    return f"```python\n{code}\n```"


def cut_off(text):
    return AIMessage(text, response_metadata={"finish_reason": "length"})


def remarking(reply, *remarks):
    return "\n".join(["<remarks>", *remarks, "</remarks>", reply])


def quoting(reply, *quotes):
    return "\n".join([reply, "<sources>", *quotes, "</sources>"])


def findings(*entries):
    return json.dumps({"findings": entries})


def claim(passage, words, verdict, *quotes):
    return {"passage": passage, "words": words, "quotes": quotes, "verdict": verdict}


def shared_claim(passage, words, *, agree=None, against=None, alike=False):
    """`agree` and `against` give, by the number of a reply, its words."""
    sides = ((True, agree or {}), (False, against or {}))
    others = [{"reply": n, "quote": said, "agrees": side} for side, by in sides for n, said in by.items()]
    return {"passage": passage, "words": words, "others": others, "same_objection": alike}


def rulings(*verdicts):
    return findings(*({"case": case, "verdict": one} for case, one in enumerate(verdicts, start=1)))


ROLES = {*METHODS, "anyone", "plan", "preparation", "calculation", "writer", "comparer", "judge", "picker"}
ROLES |= {"contrast", "conductor", "expert", "python", "reader", "condenser"}
ROLES |= {"tester", "arbiter", "examiner", "witness"}

# A server is sent no metadata, so a mock knows a role by the product's own instruction for it.
_INSTRUCTIONS = {
    notes.READING.partition("{words} words")[2]: "reader",
    notes.CONDENSING.partition("{words} words")[2]: "condenser",
    judge.TASK: "judge",
    comparing.TASK: "comparer",
    testing.TESTING: "tester",
    testing.RULING: "arbiter",
    examining.AGAINST_FILES: "examiner",
    examining.AGAINST_REPLIES: "examiner",
    **dict.fromkeys(writing.WITNESSING, "witness"),
    writing.CALCULATING: "calculation",
    conductor.PYTHON_TASK: "python",
    **{method.preparation: "preparation" for method in METHODS.values() if method.preparation},
    **{method.instruction: name for name, method in METHODS.items() if method.instruction},
    "You are Expert": "expert",
}


def role_of(texts):
    """Who a request to a mock server is for, from the texts of its messages."""
    if texts[0].startswith(plan.ROLE):
        return "plan"
    if any(conductor.ROLE in text for text in texts):
        return "conductor"
    return next((role for words, role in _INSTRUCTIONS.items() if words in texts[-1]), "other")


class Prompt(list):
    role: str

    @property
    def text(self):
        return "\n".join(message.text for message in self)


class Scripted(BaseChatModel):
    script: dict
    prompts: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    def heard(self, role):
        assert role in ROLES
        return [prompt for prompt in self.prompts if prompt.role == role]

    def _generate(self, messages, stop=None, run_manager=None, **options):
        raise NotImplementedError

    async def _agenerate(self, messages, stop=None, run_manager=None, **options):
        prompt = Prompt(messages)
        prompt.role = run_manager.metadata.get("ripieno_role")
        self.prompts.append(prompt)
        reply = self.script[prompt.role if prompt.role in self.script else "anyone"]
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply(prompt) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        message = reply if isinstance(reply, AIMessage) else AIMessage(reply)
        message.usage_metadata = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
        return ChatResult(generations=[ChatGeneration(message=message)])


def scripted(anyone=None, **by_role):
    """Each role's reply is a text, a function of the prompt, or a list of those whose last repeats."""
    by_role = dict.fromkeys(("comparer", "examiner", "tester"), "I can't say.") | by_role
    script = {role.replace("_", "-"): reply for role, reply in by_role.items()}
    assert script.keys() <= ROLES
    return Scripted(script=script if anyone is None else {"anyone": anyone, **script})


def debaters(cot, step_back, code, **others):
    """A model whose three usual debaters give these answers, the last by running `code`."""
    replies = {"cot": final(cot), "step_back": final(step_back), "program": program(code)}
    return scripted(**{"preparation": "Some principles.", **replies, **others})
