"""A process that compares mathematical answers: a JSON pair on each line in, true or false out.

math-verify's own time limit is a signal, which works only in the main thread and can't interrupt a long
multiplication. Here a watchdog ends the whole process instead.
"""

import faulthandler
import json
import sys

from math_verify import LatexExtractionConfig, parse, verify


def equal(target: str, answer: str) -> bool:
    # Only the LaTeX reader: the reader of plain expressions hands text to Python's eval.
    gold, given = (
        parse(f"\\boxed{{{text}}}", [LatexExtractionConfig(boxed_match_priority=0)], parsing_timeout=0)
        for text in (target, answer)
    )
    return verify(gold, given, timeout_seconds=None)


def serve(seconds: float) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    equal("\\frac{x}{2}", "0.5x")  # The first comparison loads much of SymPy, and is not timed.
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(seconds, exit=True)
        verdict = equal(*json.loads(line))
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(verdict), file=replies, flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
