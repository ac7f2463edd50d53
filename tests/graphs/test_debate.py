import asyncio

import pytest

from ripieno import ask
from ripieno.graphs.debate import graph
from support.scripted import cut_off, debaters, final, program, scripted


def run(model, **settings):
    return graph.invoke({"question": "What is it?"}, context={"model": model, **settings})


def verdicts(result):
    return [step["answer"] for step in result["steps"] if step["kind"] == "verdict"]


def test_each_method_is_a_node():
    assert {"cot", "step-back", "program", "standard", "ccot", "ddcot", "judge"} <= set(
        graph.get_graph().nodes
    )


def test_a_majority_of_equal_answers_decides_without_a_judge_and_all_rounds_run():
    result = run(debaters("1/2", "3", "ans = 0.5"), rounds=3)
    assert (result["answer"], result["status"], result["stop"]) == ("1/2", "disputed", "done")
    assert [(one["answer"], one["votes"]) for one in result["candidates"]] == [("1/2", 2), ("3", 1)]
    assert verdicts(result) == ["1/2"] * 3
    assert result["usage"]["calls"] == 12


def test_each_history_holds_own_work_as_own_and_the_others_as_others():
    model = debaters("eleven", "twelve", "ans = 6 + 7", judge=final("Candidate 1"))
    run(model)
    first, second = model.heard("cot")
    assert "twelve" not in first.text
    assert [message.type for message in second] == ["human", "ai", "human"]
    assert second[1].text == final("eleven")
    assert "Another agent (step-back)" in second[2].text and "twelve" in second[2].text
    assert "The program's result:\n13" in second[2].text and "eleven" not in second[2].text
    assert "Some principles." in model.heard("step-back")[0].text


def test_agreement_reached_only_by_debate_is_not_called_agreed():
    model = scripted(
        preparation="p",
        cot=[final(1), final(3)],
        step_back=[final(2), final(3)],
        program=program("ans = 3"),
        judge=final("Candidate 1"),
    )
    result = run(model)
    assert (verdicts(result), result["status"]) == (["1", "3"], "disputed")


def test_without_a_majority_the_judge_model_chooses():
    judge = scripted(final("Candidate 3"))
    result = run(debaters(1, 2, "ans = 3"), judge_model=judge, rounds=1)
    assert result["answer"] == "3"
    assert "What is it?" in judge.prompts[0].text


@pytest.mark.parametrize("verdict", ["They all have merit.", final("9"), cut_off(final("Candidate 1"))])
def test_an_unreadable_verdict_is_no_answer(verdict):
    result = run(debaters(1, 2, "ans = 3", judge=verdict))
    assert (result["answer"], result["status"]) == (None, "unanswered")


@pytest.mark.parametrize("broken", [program("1 / 0"), program("pass"), final(9), cut_off(program("ans = 9"))])
def test_a_failed_program_or_unreadable_reply_costs_only_that_vote(broken):
    model = scripted(preparation="p", cot="Hm.", step_back=final(7), program=broken)
    result = run(model)
    assert (result["answer"], result["status"]) == ("7", "answered")


def test_a_verdict_stands_through_a_round_without_votes():
    assert run(scripted([final(7), "Hm."]), agents=["cot"])["answer"] == "7"


def test_many_agents_speak_at_once():
    everyone = asyncio.Barrier(20)

    async def reply(_):
        await asyncio.wait_for(everyone.wait(), 60)
        return final(1)

    assert run(scripted(reply), agents=["cot"] * 20)["usage"]["calls"] == 40


def test_agents_use_their_own_models_and_repeated_samples_differ(openai):
    openai.reply = final(1)
    run("openai:main", agents=["cot=openai:a", "standard"], rounds=1)
    ask("q", strategy="self-consistency", model="openai:main", samples=2)
    sent = [(request["model"], request["temperature"]) for request in openai.requests]
    assert sorted(sent) == [("a", 0.1), ("main", 0.1), ("main", 0.7), ("main", 0.7)]


def test_without_a_sandbox_the_default_panel_has_no_program():
    assert run(debaters(1, 1, ""), sandbox="off")["usage"]["calls"] == 6
