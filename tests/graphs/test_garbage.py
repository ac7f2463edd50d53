"""Python collects less only while a crowd of calls is in flight, and only if its host has not chosen."""

import asyncio
import gc

import pytest

from ripieno import aask
from ripieno.garbage import CROWD, NEW_OBJECTS_BETWEEN_COLLECTIONS
from ripieno.state.errors import ServiceError
from support.openai_mock import error
from support.scripted import final


@pytest.fixture(autouse=True)
def thresholds_restored():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


async def ask_together(openai, count, reply, meanwhile=lambda: None):
    """Gives the outcomes, and the thresholds at the moment when all the calls were in flight."""
    everyone, seen = asyncio.Barrier(count), []

    async def answer(_):
        if await everyone.wait() == 0:
            seen.append(gc.get_threshold())
            meanwhile()
        return reply

    openai.reply = answer
    asking = (aask(f"What is {number} + 1?", strategy="standard") for number in range(count))
    return await asyncio.gather(*asking, return_exceptions=True), *seen


@pytest.mark.parametrize(
    ("usual", "calls", "meanwhile"),
    [
        (700, CROWD, NEW_OBJECTS_BETWEEN_COLLECTIONS),
        (2000, CROWD, NEW_OBJECTS_BETWEEN_COLLECTIONS),
        (700, CROWD - 1, 700),
        (500, CROWD, 500),
        (0, CROWD, 0),
    ],
)
async def test_the_threshold_rises_for_a_crowd_and_comes_back(openai, usual, calls, meanwhile):
    gc.set_threshold(usual, 9)
    results, thresholds = await ask_together(openai, calls, final("1"))
    assert [result["answer"] for result in results] == ["1"] * calls
    assert (thresholds[:2], gc.get_threshold()[:2]) == ((meanwhile, 9), (usual, 9))


async def test_it_comes_back_after_failures(openai):
    gc.set_threshold(700)
    failures, thresholds = await ask_together(openai, CROWD, error(401))
    assert all(isinstance(failure, ServiceError) for failure in failures)
    assert (thresholds[0], gc.get_threshold()[0]) == (NEW_OBJECTS_BETWEEN_COLLECTIONS, 700)


async def test_a_threshold_that_the_host_sets_meanwhile_stays(openai):
    gc.set_threshold(700)
    await ask_together(openai, CROWD, final("1"), lambda: gc.set_threshold(5000))
    assert gc.get_threshold()[0] == 5000
