"""The loop on which calls are made, and users' functions beside it."""

import asyncio
import gc
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool, tool

from ripieno import InputError, ask, batch
from ripieno.background import in_background
from ripieno.graphs import meta
from support.scripted import consult, final, scripted

MORE_THAN_A_LOOPS_THREADS = 40


async def test_work_that_fails_as_its_caller_gives_up_prints_nothing(caplog):
    begun, ended = threading.Event(), threading.Event()

    async def work():
        try:
            begun.set()
            await asyncio.sleep(60)
        finally:
            ended.set()
            raise ConnectionError("The server hung up too.")

    caller = asyncio.create_task(in_background(work()))
    await asyncio.to_thread(begun.wait)
    caller.cancel()
    await asyncio.to_thread(ended.wait)
    await in_background(asyncio.sleep(0))
    gc.collect()  # A failure that nobody has read is logged when its task is collected.

    assert caller.cancelled()
    assert not caplog.records


def asking_when_all_have_come():
    together = threading.Barrier(MORE_THAN_A_LOOPS_THREADS)

    def second_opinion(text: str) -> str:
        """Asks about a file, which takes a thread."""
        together.wait(30)
        return ask(text, files={"a.txt": "Yes."}, strategy="standard", model=scripted(final("yes")))["answer"]

    return second_opinion


class OwnTool(BaseTool):
    name: str = "Colleague"
    description: str = "Gives an opinion."
    function: Callable

    def _run(self, text: str) -> str:
        return self.function(text)


class AsyncOnlyTool(OwnTool):
    def invoke(self, *_, **__):
        raise NotImplementedError

    async def ainvoke(self, input, config=None, **_):
        return await asyncio.to_thread(self.function, input)


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize(
    "as_expert",
    [
        lambda function: function,
        tool,
        lambda function: OwnTool(function=function),
        lambda function: AsyncOnlyTool(function=function),
        lambda function: RunnableLambda(function).as_tool(name="Colleague"),
    ],
)
def test_tools_all_work_at_once_and_may_ask_questions_of_their_own(as_expert):
    experts = {"Colleague": as_expert(asking_when_all_have_come())}

    def run(_):
        model = scripted([consult("Colleague", "Is it so?"), final("1")])
        return ask("q", strategy="meta", experts=experts, model=model)

    with ThreadPoolExecutor(MORE_THAN_A_LOOPS_THREADS) as threads:
        results = list(threads.map(run, range(MORE_THAN_A_LOOPS_THREADS)))
    heard = [step["text"] for result in results for step in result["steps"] if step["kind"] == "expert"]
    assert heard == ["yes"] * MORE_THAN_A_LOOPS_THREADS


def test_checks_all_work_at_once_and_may_ask_questions_of_their_own():
    second_opinion = asking_when_all_have_come()
    context = {"model": scripted(final("1")), "check": lambda answer: second_opinion(answer) == "yes"}
    results = meta.graph.batch([{"question": "q"}] * MORE_THAN_A_LOOPS_THREADS, context=context)
    assert {result["status"] for result in results} == {"verified"}


def test_a_sync_model_answers_all_of_a_batchs_rows_at_once():
    together = threading.Barrier(MORE_THAN_A_LOOPS_THREADS)

    class SyncModel(FakeListChatModel):
        def _call(self, *_, **__):
            together.wait(30)
            return final("1")

    questions = [f"Row {row}?" for row in range(MORE_THAN_A_LOOPS_THREADS)]
    rows = batch(
        questions, model=SyncModel(responses=[]), strategy="cot", jobs=len(questions), progress=False
    )
    assert [row["answer"] for row in rows] == ["1"] * len(questions)


@pytest.mark.skipif(sys.platform != "linux", reason="It forks.")
def test_a_forked_child_has_threads_for_users_functions():
    program = """
import asyncio, os, signal
from ripieno.threads import call_user_function

asyncio.run(call_user_function(int))
if not (child := os.fork()):
    signal.alarm(30)
    os._exit(asyncio.run(call_user_function(int, "7")))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert subprocess.check_output([sys.executable, "-W", "ignore", "-c", program], text=True) == "7\n"


@pytest.mark.parametrize(
    "blocking",
    [
        lambda model: ask("q", model=model),
        lambda model: meta.graph.batch([{"question": "q"}] * 2, context={"model": model}),
        lambda model: batch(["q"], model=model, progress=False),
    ],
)
def test_an_async_check_that_would_block_the_loop_is_told_what_to_call(blocking):
    model = scripted(final("1"))

    async def check(answer):
        return bool(blocking(model))

    with pytest.raises(InputError, match="Await `aask`"):
        ask("q", strategy="cot", model=model, check=check)
