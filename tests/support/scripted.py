"""A chat model that says what a test tells it to, and the pieces that its replies are made of."""

import inspect

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field


def final(answer):
    return f'>> FINAL ANSWER:\n"""\n{answer}\n"""'


def consult(expert, instruction):
    return f'Expert {expert}:\n"""\n{instruction}\n"""'


def program(code):
    return f"```python\n{code}\n```"


def cut_off(text):
    return AIMessage(text, response_metadata={"finish_reason": "length"})


_ROLES = {
    "Write the notes on this part": "reader",
    "Merge them into": "condenser",
    "You are the judge": "judge",
    "Step back": "principles",
    "apply those principles": "step-back",
    "every figure that a reply": "calculation",
    "the whole program again": "calculation",
    "program that works out": "program",
    "Work through this": "cot",
    "program that prints its result": "python",
    "You are Expert": "expert",
}


def role_of(texts):
    """Who a prompt is for, from the texts of its messages."""
    if texts[0].startswith("You are the conductor"):
        return "conductor"
    if texts[0].startswith("You sort requests"):
        return "plan"
    return next((role for phrase, role in _ROLES.items() if phrase in texts[-1]), "other")


class Prompt(list):
    @property
    def role(self):
        return role_of([message.text for message in self])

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
        return [prompt for prompt in self.prompts if prompt.role == role]

    def _generate(self, messages, stop=None, run_manager=None, **options):
        raise NotImplementedError

    async def _agenerate(self, messages, stop=None, run_manager=None, **options):
        prompt = Prompt(messages)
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
    script = {role.replace("_", "-"): reply for role, reply in by_role.items()}
    return Scripted(script=script if anyone is None else {"anyone": anyone, **script})


def debaters(cot, step_back, code, **others):
    """A model whose three usual debaters give these answers, the last by running `code`."""
    replies = {"cot": final(cot), "step_back": final(step_back), "program": program(code)}
    return scripted(**{"principles": "Some principles.", **replies, **others})
