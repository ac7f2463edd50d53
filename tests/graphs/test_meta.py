import asyncio
import sys
from itertools import pairwise

import pytest
from langchain_core.tools import tool

from ripieno import InputError
from ripieno.graphs.meta import graph
from ripieno.methods.conductor import FORMAT_ERROR
from ripieno.state.result import usage_of
from support.scripted import consult, cut_off, final, program, scripted


def run(model, question="What is it?", **settings):
    return graph.invoke({"question": question}, context={"model": model, **settings})


def test_a_program_really_runs_and_its_output_reaches_the_conductor():
    model = scripted(conductor=[consult("Python", "Multiply."), final(391)], python=program("print(17 * 23)"))
    result = run(model)
    assert set(result) == {
        "confidence",
        "answer",
        "status",
        "doubts",
        "remarks",
        "stop",
        "candidates",
        "explanation",
        "usage",
        "steps",
    }
    assert (result["answer"], result["status"], result["stop"]) == ("391", "answered", "done")
    assert result["usage"] == usage_of(3, 30, 15, None)
    assert [step["kind"] for step in result["steps"]] == ["conductor", "expert", "program", "conductor"]
    assert "print(17 * 23)\n```\n\nThe program printed:\n391" in model.prompts[-1][-1].text


def test_a_reply_that_is_all_program_runs_without_a_fence():
    result = run(scripted(conductor=[consult("Python", "Multiply."), final(391)], python="print(17 * 23)"))
    assert result["steps"][2]["output"].strip() == "391"


def test_a_programs_error_reaches_the_conductor():
    model = scripted(conductor=[consult("Python", "Divide."), final(0)], python=program("1 / 0"))
    run(model)
    assert "ZeroDivisionError" in model.prompts[-1][-1].text


def test_experts_have_fresh_eyes():
    turns = [consult("A", "first task"), consult("A", "second task"), final(1)]
    model = scripted(conductor=turns, expert="an opinion")
    run(model, "A secret question")
    assert [prompt.text for prompt in model.heard("expert")] == [
        "You are Expert A.\n\nfirst task",
        "You are Expert A.\n\nsecond task",
    ]


def test_experts_of_one_turn_run_at_once_and_join_in_the_order_asked():
    everyone = asyncio.Barrier(12)

    async def expert(prompt):
        await asyncio.wait_for(everyone.wait(), 60)
        await asyncio.sleep((12 - int(prompt.text.split()[-1])) / 500)
        return f"reply {prompt.text.split()[-1]}"

    model = scripted(conductor=["\n".join(consult(f"E{n}", n) for n in range(12)), final(1)], expert=expert)
    run(model)
    heard = [line for line in model.prompts[-1][-1].text.splitlines() if line.startswith("reply")]
    assert heard == [f"reply {n}" for n in range(12)]


def test_an_early_answer_waits_and_an_experts_marker_ends_nothing():
    model = scripted(
        conductor=[f"{consult('A', 'go')}\n{final('early')}", final("late")], expert=final("theirs")
    )
    assert run(model)["answer"] == "late"


def test_invented_output_leaves_the_history():
    model = scripted(
        conductor=[f"{consult('A', 'go')}\nExpert A's output:\nmade up", final(1)], expert="real"
    )
    result = run(model)
    assert "made up" not in model.prompts[-1].text + str(result)


@pytest.mark.parametrize("turn", ["Hm.", 'Expert A:\n"""\ncut', cut_off(final("unfinished"))])
def test_a_turn_with_no_action_gets_the_format_again(turn):
    model = scripted(conductor=[turn, final(1)])
    assert run(model)["answer"] == "1"
    assert FORMAT_ERROR in model.prompts[-1][-1].text


def test_the_last_round_is_announced_and_no_other_text_stands_in_for_an_answer():
    model = scripted(conductor=consult("A", "go"), expert=final("theirs"))
    result = run(model)
    assert (result["answer"], result["status"], result["stop"]) == (None, "unanswered", "rounds")
    assert ["last round" in prompt.text for prompt in model.heard("conductor")] == [False] * 15 + [True]
    assert len(model.heard("expert")) == 15


def test_each_prompt_only_adds_to_the_one_before():
    model = scripted(conductor=consult("A", "go"), expert="an opinion")
    run(model, rounds=4)
    prompts = model.heard("conductor")
    assert all(later.text.startswith(earlier.text) for earlier, later in pairwise(prompts))


def test_without_a_sandbox_python_is_not_offered_and_nothing_runs():
    model = scripted(conductor=[consult("Python", "go"), final(1)], expert=program("print(1)"))
    result = run(model, sandbox="off")
    assert "Python" not in model.prompts[0].text
    assert "program" not in [step["kind"] for step in result["steps"]]


def test_own_experts_are_offered_and_consulted():
    @tool
    def add(a: int, b: int) -> int:
        """Adds two numbers."""
        return a + b

    def shout(text):
        """Repeats a text loudly."""
        return text.upper()

    async def fail(text):
        raise KeyError(text)

    asked = [("Adder", '{"a": 2, "b": 3}'), ("loud speaker", "hello"), ("Lawyer", "sue?"), ("Broken", "x")]
    model = scripted(conductor=["\n".join(consult(*one) for one in asked), final(1)])
    experts = {"Adder": add, "Expert Loud_Speaker": shout, "Lawyer": scripted("Settle."), "Broken": fail}
    result = run(model, experts=experts)
    said = [step["text"] for step in result["steps"] if step["kind"] == "expert"]
    assert said == ["5", "HELLO", "Settle.", "This expert failed. KeyError: 'x'"]
    assert "Adds two numbers." in model.prompts[0].text and "Repeats a text loudly." in model.prompts[0].text
    assert result["usage"]["calls"] == 3


@pytest.mark.parametrize("expert", [lambda _: next(iter([])), sys.exit, lambda _: int("?key=canary-0123")])
def test_an_experts_failure_neither_hangs_the_run_nor_leaks_a_key(monkeypatch, expert):
    monkeypatch.setenv("SEARCH_API_KEY", "canary-0123")
    result = run(scripted(conductor=[consult("Odd", "go"), final(1)]), experts={"Odd": expert})
    assert result["steps"][1]["text"].startswith("This expert failed.") and "canary" not in str(result)


def test_expert_model_serves_the_experts():
    experts = scripted("an opinion")
    run(scripted(conductor=[consult("A", "go"), final(1)]), expert_model=experts)
    assert len(experts.prompts) == 1


def test_an_expert_that_is_none_of_the_kinds_is_refused():
    with pytest.raises(InputError, match="a model, a LangChain tool or a function"):
        run(scripted(final(1)), experts={"Odd": 3})


def test_a_long_answer_comes_back_whole():
    answer = "\n".join(f"line {n}" for n in range(20_000))
    assert run(scripted(final(answer)))["answer"] == answer
