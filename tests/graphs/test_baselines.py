import pytest

from ripieno import InputError, ask
from ripieno.graphs.strategies import STRATEGIES
from support.pictures import picture
from support.scripted import final, program, scripted

CALLS = {
    "auto": 3, "meta": 1, "debate": 8, "standard": 1, "cot": 1, "step-back": 2, "program": 1, "ccot": 2,
    "ddcot": 2, "expert-static": 1, "expert-dynamic": 2, "multi-persona": 1, "mad": 6, "self-consistency": 5,
    "self-refine": 3, "self-contrast": 5, "meta-reasoning": 2,
}  # fmt: skip
FIRST_ROUND = {"auto": 1, "debate": 4, "mad": 3, "self-refine": 1}


def answer_with(strategy, **options):
    model = scripted(final(7), program=program("ans = 7"), plan="problem")
    images = [picture()] if strategy == "ccot" else []
    return model, ask("What is it?", strategy=strategy, model=model, images=images, **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_answers_from_the_same_question_and_counts_every_call(strategy):
    model, result = answer_with(strategy)
    assert (result["answer"], result["stop"]) == ("7", "done")
    assert result["usage"]["calls"] == len(model.prompts) == CALLS[strategy]
    assert all("What is it?" in prompt.text for prompt in model.prompts)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_honours_a_check(strategy):
    assert answer_with(strategy, check=lambda answer: answer == "7")[1]["status"] == "verified"
    _, rejected = answer_with(strategy, check=lambda answer: answer == "8", rounds=2)
    assert (rejected["answer"], rejected["status"]) == (None, "unanswered")


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("limit", [1, 2, 4])
def test_every_strategy_keeps_to_a_call_limit(strategy, limit):
    if limit < FIRST_ROUND.get(strategy, CALLS[strategy]):
        with pytest.raises(InputError, match=f"but max_calls is {limit}"):
            answer_with(strategy, max_calls=limit)
        return
    model, result = answer_with(strategy, max_calls=limit, form="exact")
    needed = CALLS[strategy] - (strategy == "auto")  # The form saves its plan.
    assert result["usage"]["calls"] == len(model.prompts) == min(limit, needed)
    assert result["stop"] == ("calls" if limit < needed else "done")


def test_self_consistency_takes_the_commonest_answer_or_one_that_passes():
    def vote(**options):
        model = scripted([final(n) for n in (1, 2, 2, 3, 4)])
        return ask("q", strategy="self-consistency", model=model, **options)

    assert (vote()["answer"], vote()["status"]) == ("2", "disputed")
    assert vote(check=lambda answer: answer == "4")["answer"] == "4"


def test_self_refine_revises_after_its_critique():
    model = scripted([final(1), "It forgets a step.", final(2)])
    assert ask("q", strategy="self-refine", model=model)["answer"] == "2"
    assert "It forgets a step." in model.prompts[-1].text


def test_self_contrast_lists_differences_and_stops_once_they_agree():
    def reply(prompt):
        if "List where these solutions differ" in prompt[-1].text:
            return "The units differ."
        return final(1 if "The units differ." in prompt.text or prompt.role == "cot" else 2)

    result = ask("q", strategy="self-contrast", model=scripted(reply), rounds=5)
    assert (result["answer"], result["steps"][-1]["round"]) == ("1", 2)


@pytest.mark.parametrize(("pick", "answer"), [(final("Program"), "2"), ("No idea.", "1")])
def test_meta_reasoning_runs_the_pick_or_notes_that_it_could_not(pick, answer):
    model = scripted(picker=pick, cot=final(1), program=program("ans = 2"))
    result = ask("q", strategy="meta-reasoning", model=model)
    assert (result["answer"], result["status"]) == (answer, "answered")
    assert ("could not be read" in result["steps"][0]["text"]) == (answer == "1")


def test_mad_puts_every_agent_on_one_method():
    model = scripted(program=program("ans = 2"))
    assert ask("q", strategy="mad", model=model, agents=["program"])["usage"]["calls"] == 6
    with pytest.raises(InputError, match="one method"):
        ask("q", strategy="mad", model=model, agents=["program", "cot"])
