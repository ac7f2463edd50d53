import asyncio
import json
from collections import Counter
from random import Random

import pytest

from ripieno.evals.evaluation import Evaluation
from ripieno.evals.task import Score, Task
from ripieno.runs import log
from ripieno.runs.folder import SETTINGS, writing
from ripieno.runs.runner import Runner
from ripieno.runs.work import MAX_FAILURES_IN_A_ROW
from ripieno.state.errors import ContextOverflowError, InputError, ServiceError
from ripieno.state.result import usage_of
from support.scripted import final


def usage(calls):
    return usage_of(calls, 10 * calls, 5 * calls, calls / 64)


class Echo(Task):
    name = "echo"

    def __init__(self, count=6, prefix="q"):
        self.count, self.prefix = count, prefix

    def problems(self, **_):
        return (self.pose(str(n), f"{self.prefix}{n}", f"{self.prefix}{n}") for n in range(self.count))

    def is_correct(self, problem, answer):
        return answer == problem.target

    def check(self, problem, settings):
        return lambda answer: True


class Asker:
    """Repeats the question after `needs(question)` calls, and stops at a limit as a graph does."""

    def __init__(self, needs=lambda question: 1, fails=lambda question: None, steps=()):
        self.needs, self.fails, self.steps = needs, fails, list(steps)
        self.asked, self.arguments, self.preflights = [], [], []
        self.calls = self.in_flight = self.peak = 0

    async def ask(self, question, **arguments):
        self.asked.append(question)
        self.arguments.append(arguments)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        await asyncio.sleep(0.003)
        self.in_flight -= 1
        if error := self.fails(question):
            raise error
        affordable = {
            "done": self.needs(question),
            "calls": arguments.get("max_calls", 100),
            "tokens": arguments.get("max_tokens", 10**9) // 15,
            "cost": int(arguments.get("max_cost", 10**9) * 64),
        }
        stop = min(affordable, key=affordable.get)
        self.calls += affordable[stop]
        answer, status = (question, "answered") if stop == "done" else (None, "unanswered")
        return {
            "answer": answer,
            "status": status,
            "stop": stop,
            "usage": usage(affordable[stop]),
            "steps": self.steps,
        }

    async def preflight(self, question, *, strategy, **_):
        self.preflights.append(strategy)
        if strategy == "unknown":
            raise InputError("There is no such strategy.")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "results"


async def run(
    folder, asker, task=None, strategies=("cot",), settings=None, workers=4, totals=None, **selection
):
    evaluation = Evaluation([task or Echo()], list(strategies), settings or {}, **selection)
    runner = Runner(workers, totals or {}, ask=asker.ask, preflight=asker.preflight)
    return await evaluation.run(folder, runner)


def samples(folder):
    return [json.loads(line) for line in (folder / log.SAMPLES).read_text().splitlines()]


async def test_each_problem_and_strategy_gets_one_line_and_no_graph_sees_a_target(folder):
    asker = Asker()
    tally = await run(folder, asker, Echo(20), ["cot", "mad:agents=program"], workers=3)
    assert (tally.wanted, tally.finished, tally.correct, asker.peak) == (40, 40, 40, 3)
    assert Counter(sample["strategy"] for sample in samples(folder)) == {"cot": 20, "mad:agents=program": 20}
    assert {
        "format",
        "task",
        "id",
        "question",
        "target",
        "answer",
        "correct",
        "status",
        "usage",
        "steps",
    } < set(samples(folder)[0])
    assert asker.arguments[1] == {
        "strategy": "mad",
        "agents": ["program"],
        "preamble": "",
        "images": (),
        "check": None,
        "form": None,
    }


@pytest.mark.parametrize(("torn", "repeated"), [(1, []), (30, ["q5"])])
async def test_a_run_continues_after_a_torn_last_line(folder, torn, repeated):
    await run(folder, Asker(), workers=1)
    path = folder / log.SAMPLES
    path.write_bytes(path.read_bytes()[:-torn])
    asker = Asker()
    tally = await run(folder, asker, Echo(7), workers=1)
    assert asker.asked == [*repeated, "q6"]
    assert [sample["id"] for sample in samples(folder)] == list("0123456")
    assert tally.correct == 7


async def test_a_folder_can_gain_strategies_problems_and_checked_runs(folder):
    await run(folder, Asker(), limit=2)
    before = (folder / log.SAMPLES).read_bytes()
    asker = Asker()
    await run(folder, asker, strategies=["cot", "meta"], limit=3, settings={"concurrency": 2}, workers=1)
    assert asker.asked == ["q0", "q1", "q2", "q2"]
    await run(folder, Asker(), limit=2, with_check=True)
    assert Counter(sample["checked"] for sample in samples(folder)) == {False: 6, True: 2}
    assert (folder / log.SAMPLES).read_bytes().startswith(before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"temperature": 1}}, "temperature was null and is now 1"),
        ({"settings": {"max_calls": 3}}, "max_calls was 100"),
        ({"seed": 1}, "seed was 0"),
        ({"generate": 6}, "problems of echo"),
        ({"task": Echo(prefix="other"), "strategies": ["meta"]}, "problem 0: .* data has changed"),
        ({"strategies": ["meta", "unknown"]}, "no such strategy.*unknown"),
    ],
)
async def test_a_run_that_would_spoil_the_folder_is_refused_before_any_call(folder, change, message):
    await run(folder, Asker(), limit=2)
    before = {path: path.read_bytes() for path in folder.glob("*.json*")}
    asker = Asker()
    with pytest.raises(InputError, match=message):
        await run(folder, asker, **change)
    assert asker.asked == []
    assert {path: path.read_bytes() for path in folder.glob("*.json*")} == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (log.SAMPLES, '{"mine": 1}\n', "line 1: not a sample"),
        (log.SAMPLES, "my notes", "not a sample"),
        (log.SAMPLES, '{"format": 2}\n', "newer Ripieno"),
        (SETTINGS, '{"theme": "dark"}', "not written by"),
        ("report.html", "<p>Mine</p>", "other work"),
    ],
)
async def test_other_work_in_the_folder_is_left_alone(folder, name, content, message):
    folder.mkdir()
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        await run(folder, Asker())
    assert (folder / name).read_text() == content


async def test_a_second_writer_is_refused(folder):
    with writing(folder), pytest.raises(InputError, match="Another run"):
        await run(folder, Asker())


async def test_failures_are_counted_apart_and_tried_again(folder):
    tally = await run(folder, Asker(fails={"q1": ServiceError("Down."), "q2": KeyError("bug")}.get))
    assert (tally.finished, tally.correct, tally.failed) == (4, 4, 2)
    asker = Asker()
    tally = await run(folder, asker)
    assert sorted(asker.asked) == ["q1", "q2"]
    assert (tally.correct, tally.failed, len(samples(folder))) == (6, 0, 6)


async def test_failures_in_a_row_stop_the_run_and_the_setting_can_then_be_mended(folder):
    asker = Asker(fails=lambda question: ServiceError("No such model."))
    tally = await run(folder, asker, Echo(100), settings={"model": "openai:typo"}, workers=1)
    assert (tally.stopped, len(asker.asked)) == ("failures", MAX_FAILURES_IN_A_ROW)
    assert (await run(folder, Asker(), Echo(100), settings={"model": "openai:right"})).correct == 100


async def test_problems_that_always_fail_do_not_bar_the_rest(folder):
    def fails(question):
        return ServiceError("Filtered.") if int(question[1:]) < 15 else None

    assert (await run(folder, Asker(fails=fails), Echo(30), workers=1)).finished == 0
    assert (await run(folder, Asker(fails=fails), Echo(30), workers=1)).finished == 15


async def test_prompts_that_are_too_long_are_no_outage(folder):
    tally = await run(folder, Asker(fails=lambda question: ContextOverflowError("Too long.")), Echo(30))
    assert (tally.failed, tally.stopped) == (30, None)


async def test_an_answer_that_could_not_be_scored_is_not_paid_for_again(folder):
    class Unscorable(Echo):
        async def score(self, problem, answer, settings):
            raise ServiceError("The grader is down.")

    asker = Asker()
    for _ in range(2):
        assert (await run(folder, asker, Unscorable())).failed == 6
    tally = await run(folder, asker)
    assert (tally.correct, len(asker.asked), tally.spent["calls"]) == (6, 6, 6)


async def test_each_round_of_a_debate_is_scored_and_the_grader_is_counted_apart(folder):
    class Graded(Echo):
        async def score(self, problem, answer, settings):
            return Score(answer == problem.target, usage(1), 0.5)

    verdicts = [
        {"kind": "verdict", "round": n, "answer": answer} for n, answer in enumerate(["no", None, "q0"], 1)
    ]
    tally = await run(folder, Asker(lambda question: 5, steps=verdicts), Graded(1), ["debate"])
    [sample] = samples(folder)
    assert (sample["correct_by_round"], sample["credit"]) == ([False, False, True], 0.5)
    assert (sample["usage"], sample["grader_usage"], tally.spent) == (usage(5), usage(2), usage(7))


@pytest.mark.parametrize(("kind", "per_call"), [("calls", 1), ("tokens", 15), ("cost", 1 / 64)])
async def test_a_total_holds_across_workers_and_runs_and_marks_nothing_wrong(folder, kind, per_call):
    asker = Asker(lambda question: Random(question).choice([1, 1, 2, 3, 12]))
    for calls in (100, 100, 150):
        tally = await run(folder, asker, Echo(80), workers=8, totals={kind: calls * per_call})
        assert (tally.stopped, tally.spent["calls"]) == (kind, asker.calls)
        assert calls - 12 < asker.calls <= calls
    assert asker.peak > 1
    tally = await run(folder, asker, Echo(80), workers=8, totals={kind: 1000 * per_call})
    assert (tally.stopped, tally.correct, len(samples(folder))) == (None, 80, 80)


async def test_a_total_that_is_just_enough_finishes(folder):
    tally = await run(folder, Asker(lambda question: 3), Echo(30), workers=8, totals={"calls": 90})
    assert (tally.stopped, tally.correct) == (None, 30)


async def test_a_sample_that_meets_its_own_limit_stands_under_a_total(folder):
    tally = await run(folder, Asker(lambda question: 9), settings={"max_calls": 2}, totals={"calls": 100})
    assert (tally.finished, tally.correct, tally.spent["calls"]) == (6, 0, 12)


@pytest.mark.parametrize(("strategy", "total"), [("meta", 2), ("auto", 1)])
async def test_a_run_that_a_total_hurried_is_not_scored(folder, openai, strategy, total):
    openai.reply, task = final(1), Echo(1)
    task.form = None
    evaluation = Evaluation([task], [strategy], {"model": "openai:mock"})
    tally = await evaluation.run(folder, Runner(totals={"calls": total}))
    assert (tally.finished, tally.stopped) == (0, "calls")
    assert (await evaluation.run(folder, Runner(totals={"calls": 4}))).finished == 1


async def test_a_wrong_set_up_found_while_running_is_wrong_input(folder):
    asker = Asker(fails=lambda question: InputError("That model is not allowed."))
    with pytest.raises(InputError, match="not allowed"):
        await run(folder, asker, workers=1)
    assert len(asker.asked) == 1
