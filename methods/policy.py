"""What `auto` does next. It is a pure function, so that recorded answers can be replayed through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from ..answers.evidence.candidates import Candidate, shared_doubts
from ..answers.evidence.record import Evidence, wins_a_tie
from ..answers.values.parsing import is_prose
from ..state.result import Stop
from ..state.steps import Work

# Fitted on recorded answers of GPT-4 and GPT-3.5: see benchmarks/policy.py.
LEAD = 2
"""An answer is settled once it is this many votes ahead of every other."""
MOST_ATTEMPTS = 10
ATTEMPTS_BEFORE_THE_JUDGE_MODEL = 4
FRUITLESS_ATTEMPTS = 4
"""After this many without one acceptable answer, more of the same seldom help."""


@dataclass(frozen=True)
class Progress:
    calls_left: int
    escalated: bool = False
    has_judge_model: bool = False
    has_repairs: bool = False
    """Whether an invalid reply of this round can still go back to its author."""
    may_replan: bool = False
    """Whether these are the first attempts, at a form that only the plan chose."""
    must_pass: bool = False
    """Whether there is a check."""

    @property
    def most_attempts(self) -> int:
        return ATTEMPTS_BEFORE_THE_JUDGE_MODEL if self.has_judge_model else MOST_ATTEMPTS


@dataclass(frozen=True)
class Conclude:
    answer: str | None
    reason: str
    stop: Stop = "done"


@dataclass(frozen=True)
class Sample:
    count: int
    work: Work


@dataclass(frozen=True)
class Compare:
    """A model is asked about the pairs that code is unsure of."""


@dataclass(frozen=True)
class Repair:
    pass


@dataclass(frozen=True)
class Consult:
    """The conductor takes over."""


@dataclass(frozen=True)
class Write:
    escalated: bool = False


@dataclass(frozen=True)
class Replan:
    """A whole reply is wanted after all."""

    reason: str


Decision = Conclude | Sample | Compare | Repair | Consult | Write | Replan


def decide(evidence: Evidence, progress: Progress) -> Decision:
    acceptable = [one for one in evidence.candidates if one.passed is not False]
    if not evidence.form.voted_on:
        return _on_drafts(acceptable, evidence, progress)

    best, lead = _leader(acceptable)
    settled = _settled(best, lead, acceptable, evidence)
    if progress.may_replan and _plan_was_wrong(evidence, bool(settled)):
        return Replan("The attempts gave no short value, so a whole reply is wanted.")
    if progress.has_repairs and not settled:
        return Repair()
    if len(acceptable) > 1 and evidence.unsure and progress.calls_left and not _just_compared(evidence):
        return Compare()
    if settled:
        return settled

    # More attempts would find as little to go on.
    if progress.calls_left and not progress.escalated and len(evidence.cannot_tell) < LEAD:
        # Fewer attempts than this can't build the lead, even if all agree, so they are made at once.
        needed = ceil(LEAD - (lead if best else len(evidence.cannot_tell)))
        if needed <= (progress.most_attempts if best else FRUITLESS_ATTEMPTS) - _attempts(evidence):
            return Sample(min(needed, progress.calls_left), _next_work(evidence))
        # A ruling replaces every field, the settled ones too, so only another model is asked for one.
        may_rule = progress.has_judge_model or not (best and best.by_field)
        if may_rule and not any(step["kind"] == "conductor" for step in evidence.steps):
            return Consult()
    return _as_it_stands(best, lead, evidence, progress)


def _on_drafts(acceptable: Sequence[Candidate], evidence: Evidence, progress: Progress) -> Decision:
    """The first acceptable one is the answer, but one that the files don't bear out is written once more."""
    may_write = progress.calls_left and not progress.escalated
    if not acceptable and may_write:
        return Write(escalated=_attempts(evidence) >= FRUITLESS_ATTEMPTS)
    if not acceptable:
        return _without_an_answer(evidence, progress)
    best = min(reversed(acceptable), key=lambda one: len(shared_doubts(one.support)))
    is_first = sum(len(one.support) for one in acceptable) == 1
    # No draft can mend what a program failed to read.
    if may_write and is_first and any(doubt["kind"] != "input" for doubt in shared_doubts(best.support)):
        return Write()
    return Conclude(best.answer, "It passed the check." if best.passed else "It is a whole reply.")


def _leader(acceptable: Sequence[Candidate]) -> tuple[Candidate | None, float]:
    if acceptable and (by_field := acceptable[0].by_field):
        return next((one for one in acceptable if one.ruled), acceptable[0]), by_field.lead
    ranked = sorted(acceptable, key=lambda one: (one.ruled, one.weight, wins_a_tie(one)), reverse=True)
    first, second, *_ = [*(one.weight for one in ranked), 0, 0]
    return next(iter(ranked), None), first - second


def _settled(
    best: Candidate | None, lead: float, acceptable: Sequence[Candidate], evidence: Evidence
) -> Conclude | None:
    if best is None:
        reasons = evidence.cannot_tell
        return Conclude(reasons[0], "The attempts can't tell.") if len(reasons) >= LEAD else None
    if best.passed and (best.ruled or not best.by_field or len(acceptable) == 1):
        return Conclude(best.answer, "It passed the check.")
    if best.ruled:
        return Conclude(best.answer, "The conductor gave it.")
    if lead < LEAD:
        return None
    votes = f"It leads {best.weight:g} to {best.weight - lead:g}."
    return Conclude(best.answer, "The votes settled each field." if best.by_field else votes)


def _as_it_stands(best: Candidate | None, lead: float, evidence: Evidence, progress: Progress) -> Decision:
    if best is None:
        return _without_an_answer(evidence, progress)
    reason = f"Nothing settled it. This answer leads {best.weight:g} to {best.weight - lead:g}."
    open_fields = "Some fields stay open, and have their leading values."
    return Conclude(best.answer, open_fields if best.by_field else reason, _stop(progress))


def _without_an_answer(evidence: Evidence, progress: Progress) -> Decision:
    if progress.must_pass or evidence.form.is_validated:
        return Conclude(None, "No answer passed.", _stop(progress))
    if evidence.cannot_tell:
        return Conclude(evidence.cannot_tell[0], "No attempt could tell.", _stop(progress))
    if reply := _whole_reply(evidence):
        return Conclude(reply, "No answer was marked, so a whole reply stands.", _stop(progress))
    if evidence.form.voted_on and progress.calls_left:
        return Replan("Nobody gave an answer, so the writer is asked.")
    return Conclude(None, "No answer was reached.", _stop(progress))


def _stop(progress: Progress) -> Stop:
    return "rounds" if progress.calls_left else "calls"


def _attempts(evidence: Evidence) -> int:
    """Those that gave no answer count too."""
    return sum(step["kind"] == "agent" for step in evidence.voting)


def _just_compared(evidence: Evidence) -> bool:
    return evidence.steps[-1]["kind"] == "comparison"


def _next_work(evidence: Evidence) -> Work:
    plans = [step for step in evidence.steps if step["kind"] == "plan"]
    planned = plans[0]["work"] if plans else "reasoning"
    results = [step for step in evidence.voting if step["kind"] == "program" and step["answer"]]
    # A program that only states its answer shows that there is nothing to compute.
    if not all(ran["computed"] for ran in results):
        return "knowing"
    programs_failed = planned == "computing" and _attempts(evidence) and not results
    # More of the same would repeat the same mistakes, so a dispute gets both reasoning and programs.
    return "reasoning" if programs_failed or len(evidence.candidates) > 1 else planned


def _plan_was_wrong(evidence: Evidence, settled: bool) -> bool:
    """Whether the attempts came back as sentences, or as programs with nothing to compute."""
    if evidence.cannot_tell:
        return False
    attempts = [step for step in evidence.voting if step["kind"] == "agent" and step["whole"]]
    if reasoned := [step["answer"] for step in attempts if "answer" in step]:
        return not settled and all(answer is None or is_prose(answer) for answer in reasoned)
    ran = [step for step in evidence.voting if step["kind"] == "program" and step["answer"]]
    return bool(ran) and all(
        not step["computed"] or (not settled and is_prose(step["answer"] or "")) for step in ran
    )


def _whole_reply(evidence: Evidence) -> str | None:
    """The best reply that was paid for: a reasoning, else the conductor's words, else a programmer's."""
    spoken = (step for step in evidence.steps if step["kind"] in ("agent", "conductor"))
    sound = [step for step in spoken if step.get("whole") and "doubts" not in step]
    attempts = [step for step in sound if step["kind"] == "agent"]
    turns = [step for step in sound if step["kind"] == "conductor" and evidence.form.voted_on]
    replies = (
        *(step.get("answer") or step["text"] for step in attempts if "answer" in step),
        *(step["text"] for step in reversed(turns) if not step["consultations"]),
        *(step["text"] for step in attempts if "code" not in step),
    )
    return next(filter(None, replies), None)
