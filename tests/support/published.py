"""Runs of the papers' strategies on a fixed script, whose prompts a test pins."""

from hashlib import sha256

from ripieno import ask
from ripieno.tools.checks import check_from_tests

from .pictures import picture
from .scripted import consult, final, program, scripted

TESTS = "from solution import one\ndef test_one():\n    assert one() == 1"
PLAIN = (
    *("meta", "debate", "cot", "step-back", "program", "standard", "ddcot", "expert-static"),
    *("expert-dynamic", "multi-persona", "mad", "self-consistency", "self-refine", "self-contrast"),
    "meta-reasoning",
)
EXTRAS = {
    "a file": {"files": {"data.csv": "n\n1\n"}},
    "an image": {"images": [picture()]},
    "a check": {"check": lambda answer: answer == "13" or "Too small."},
    "a conversation": {"messages": [("system", "Be brief."), ("user", "Hello."), ("assistant", "Hello!")]},
    "no sandbox": {"sandbox": "off"},
}
CASES = {
    **{name: {"strategy": name} for name in PLAIN},
    **{
        f"{name} with {extra}": {"strategy": name, **options}
        for name in ("meta", "debate")
        for extra, options in EXTRAS.items()
    },
    "cot with tests": {"strategy": "cot", "check": check_from_tests(TESTS)},
}


def prompts_of(case):
    """For each call, its role and a digest of its messages. They are sorted, as parallel calls race."""
    model = scripted(
        final(10),
        cot=final(11),
        step_back=final(12),
        program=program("ans = 6 + 7"),
        python=program("print(6 + 7)"),
        judge=final("Candidate 1"),
        conductor=[
            f"{consult('Python', 'Add data.csv up.')}\n{consult('Poet', 'Muse.')}",
            "Hm.",
            final(12),
            final(13),
        ],
    )
    ask("What is it?", model=model, **CASES[case])
    return sorted(f"{prompt.role} {_digest(prompt)}" for prompt in model.prompts)


def _digest(prompt):
    return sha256(repr([(message.type, message.text) for message in prompt]).encode()).hexdigest()[:12]
