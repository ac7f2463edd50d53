"""Whether two mathematical answers are equal, asked from any thread and answered in bounded time."""

import atexit
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

from ...state.errors import ServiceError

MAX_SECONDS = 10
MAX_CHARACTERS = 2000

_FORMULA = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$|(?<!\\)\\[(\[](.+?)\\[)\]]", re.DOTALL)
_LEAD_IN = re.compile(r"^[A-Za-z ]+(?: is| are|:) ")
# How Python and SymPy print what LaTeX writes otherwise. Applied until nothing changes, innermost first.
_PRINTED = {
    r"(?<![\\a-z])sqrt\(([^()]*)\)": r"\\sqrt{\1}",
    r"\b(?:Fraction|Rational)\((-?\d+), (\d+)\)": r"\\frac{\1}{\2}",
    r"(?:\*\*|\^)\(([^()]*)\)": r"^{\1}",
    r"\*\*(-?[\w.]+)": r"^{\1}",
    r"(?<![\\a-z])pi\b|\u03c0": r"\\pi ",
    r"\boo\b|(?<!\\)\binf\b|\u221e": r"\\infty ",
    r"\u221a(\d+)": r"\\sqrt{\1}",
    r"\u221a\(": "sqrt(",
    r"\*I\b|(?<=\d)j\b": "i",
    r"(?<=\d)e([-+])(?=\d\d$)0?(\d+)": r"\\cdot 10^{\1\2}",
    r"\u2212": "-",
}


class _Worker:
    """One process for all comparisons, started again after an answer that ran out of time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None

    def compare(self, target: str, answer: str) -> bool:
        with self.lock:
            process = self.process if self.process and self.process.poll() is None else self._start()
            assert process.stdin and process.stdout
            print(json.dumps([target, answer]), file=process.stdin, flush=True)
            if not (verdict := process.stdout.readline()):
                self.stop()
            return verdict.strip() == "true"

    def _start(self) -> subprocess.Popen[str]:
        self.stop()
        self.process = process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("math_worker.py"), str(MAX_SECONDS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            # Ctrl-C must not reach it, or the answer in hand would be marked wrong.
            start_new_session=True,
        )
        if not process.stdout or not process.stdout.readline():
            raise ServiceError("math-verify did not start. Install ripieno[evals] again.")
        return process

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            process.communicate()


_worker = _Worker()
atexit.register(_worker.stop)


def equal(target: str, answer: str) -> bool:
    """Blocks. An answer that is too long, or too slow to compare, is not equal."""
    if answer == target:
        return True
    return len(answer) <= MAX_CHARACTERS and _worker.compare(target, _as_latex(answer))


def _as_latex(answer: str) -> str:
    answer = answer.strip().removesuffix(".").strip("*")
    formulas = ["".join(found) for found in _FORMULA.findall(answer)]
    answer = ", ".join(formulas) or _LEAD_IN.sub("", answer)
    before = None
    while answer != before:
        before = answer
        for printed, latex in _PRINTED.items():
            answer = re.sub(printed, latex, answer)
    return answer
