"""Meta-Prompting: what the conductor and its experts are told."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..answers.replies.blocks import QUOTES
from ..answers.replies.marks import THE_ANSWER, final_block
from ..models.beginnings import shared_to_its_end
from ..state.steps import Step
from ..tools.experts import PYTHON
from .context import Context, paragraphs, shorten, with_images
from .feedback import check_report, program_report
from .files import file_advice


def _block(label: str, body: str) -> str:
    return f"{label}:\n{QUOTES}\n{body}\n{QUOTES}"


_CONSULT = _block("Expert Name", "a complete instruction")
ROLE = f"""\
You are the conductor. You answer the user's question by directing experts. Split a hard problem into parts, \
give each to a fitting expert, and have a result checked by another expert before you rely on it.

To consult an expert, name any specialist you like, and write:

{_CONSULT}

An expert sees only that instruction and remembers nothing, so put every fact and number into it. You may \
consult several in one turn. Then stop and wait: never write an expert's output yourself."""
_PYTHON = (
    f"{PYTHON} writes a program from your instruction, and the program is really run. Use it for any "
    "calculation, search or exact work on data."
)
_FINISH = (
    "When you are sure, give the whole answer and nothing else (for a request for code or a text, that code "
    f"or text):\n\n{final_block(THE_ANSWER)}"
)
_EXAMPLE_NOTE = "The first question and its answer are an example of the form. They are not the user's."
_NEXT = "Consult an expert, or give the final answer."
_LAST_ROUND = "This is your last round: no expert can reply any more. Give the final answer now."

PYTHON_TASK = "Reply with one short, complete Python program that prints its result, in a ```python block."
ROWS_UNSEEN = f"No program has read the described file yet. Have {PYTHON} work on it before you answer."
FORMAT_ERROR = paragraphs(
    "That turn held no complete consultation and no complete final answer. Write either",
    _CONSULT,
    "or",
    final_block(THE_ANSWER),
)


def _example(question: str, expert: str, task: str, reply: str, answer: str) -> list[BaseMessage]:
    return [
        HumanMessage(f"Question: {question}"),
        AIMessage(_block(expert, f"{task}\nQuestion: {question}")),
        HumanMessage(paragraphs(_block(f"{expert}'s output", reply), _NEXT)),
        AIMessage(final_block(answer)),
    ]


# Small models keep to the format, and pass every fact on, only once they have seen it done.
_COMPUTING_EXAMPLE = _example(
    "A voyage began on 3 March 2021. It ended on 19 August 2024. How many days did it last?",
    PYTHON,
    "Write a program that prints the answer to this.",
    "```python\nfrom datetime import date\nprint((date(2024, 8, 19) - date(2021, 3, 3)).days)\n```\n\n"
    "The program printed:\n1265",
    "1265",
)
_NOTICE = "The library is closed on Monday for repairs.\nBooks due that day may be returned on Tuesday."
_WRITING_EXAMPLE = _example(
    "Our library closes on Monday for repairs. Write a two-line notice for the door.",
    "Expert Writer",
    "Write the whole text that this asks for.",
    f"Here is the notice:\n\n{_NOTICE}",
    _NOTICE,
)


def conductor_prompt(
    context: Context,
    steps: Sequence[Step],
    *,
    python: bool,
    experts: Mapping[str, str],
    briefing: str,
    last: bool,
    shortened: int = 0,
    is_auto: bool = False,
) -> list[BaseMessage]:
    """The conductor's history, with the replies to its first `shortened` turns cut short.

    Each round only adds to the prompt of the one before, so that providers' caches apply.
    """
    roster = "\n".join(f"- {name}: {about}" for name, about in experts.items())
    role = paragraphs(ROLE, _PYTHON if python else "", roster and f"You also have:\n{roster}", _FINISH)
    files = "To show an expert a file, name the file. Never retype it." if context.request["files"] else ""
    rounds = [list(group) for _, group in groupby(steps, key=lambda step: step["round"])]
    notice = _LAST_ROUND if last else ""
    first = paragraphs(briefing, files, f"Question: {context.question()}", "" if rounds else notice)
    if is_auto and context.has_costly_files:
        # The role follows the files, which `auto`'s other calls have put in the provider's cache.
        messages = context.opening(paragraphs(role, first))
    else:
        example = _COMPUTING_EXAMPLE if python else _WRITING_EXAMPLE
        messages = context.opening(first, paragraphs(role, _EXAMPLE_NOTE), example)
    for number, (turn, *replies) in enumerate(rounds, start=1):
        closing = notice if last and number == len(rounds) else _NEXT
        heard = _replies(replies, short=number <= shortened)
        messages += [AIMessage(turn["text"] or "…"), HumanMessage(paragraphs(*heard, closing))]
    if rounds:
        # The next round reads this prompt. The last one only reads that of the round before.
        at = -3 if last else -1
        messages[at] = shared_to_its_end(messages[at], "run")
    return messages


def expert_prompt(context: Context, name: str, instruction: str, *, python: bool) -> list[BaseMessage]:
    """Fresh eyes: the instruction, the images, the files that it names, and the input `system`."""
    files = {
        file: attachment
        for file, attachment in context.request["files"].items()
        if re.search(rf"(?<![\w.-]){re.escape(file)}(?![\w-]|\.\w)", instruction, re.IGNORECASE)
    }
    shown = context.files(files)
    if python:
        text = paragraphs(instruction, shown, f"{PYTHON_TASK} {file_advice(files)}".strip())
    else:
        text = paragraphs(f"You are {name}.", instruction, shown)
    rules = [SystemMessage(system)] if (system := context.request["system"]) else []
    return [*rules, with_images(text, context.request["images"], context.pictures(files))]


def _replies(steps: Sequence[Step], short: bool) -> list[str]:
    runs = {step["seat"]: program_report(step) for step in steps if step["kind"] == "program"}
    replies = []
    for step in steps:
        if step["kind"] == "expert":
            said = paragraphs(step["text"], runs.get(step["seat"]))
            replies.append(_block(f"{step['speaker']}'s output", shorten(said) if short else said))
        elif step["kind"] == "check":
            replies.append(check_report(step))
        elif step["kind"] == "error":
            replies.append(step["text"])
    return replies
