"""Peak memory of `ripieno eval` and `ripieno batch` at ten times the size, against a loopback model."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).parents[1] / "tests"
REPLY = "Some reasoning, about as long as a real reply. " * 40 + "\\boxed{4}"
OUTPUTS = {"eval": "results", "batch": "answers.csv"}


def measure(samples: int = 20_000, rows: int = 10_000) -> list[tuple[str, float, str]]:
    mock = [sys.executable, "-m", "support.openai_mock", "--reply", REPLY]
    with subprocess.Popen(mock, cwd=TESTS, stdout=subprocess.PIPE, text=True) as model:
        try:
            assert model.stdout
            url = model.stdout.readline().strip()
            return [
                (
                    f"{command}: peak memory at {count:,} questions, against {count // 10:,}",
                    _peak_memory(command, count, url) / _peak_memory(command, count // 10, url),
                    "at most 2",
                )
                for command, count in (("eval", samples), ("batch", rows))
            ]
        finally:
            model.terminate()


def _peak_memory(command: str, count: int, url: str) -> int:
    """Of the whole command, with its report or its output file."""
    environment = os.environ | {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "mock",
        "LANGSMITH_TRACING": "false",
    }
    program = [sys.executable, "-c", "from ripieno.cli.main import main; main()"]
    arguments = [command, "questions.csv", "--out", OUTPUTS[command], "-s", "cot", "-m", "openai:mock"]
    with TemporaryDirectory() as folder:
        questions = "".join(f"What is {n} + 4 - {n}?,4\n" for n in range(count))
        Path(folder, "questions.csv").write_text(f"question,answer\n{questions}", encoding="utf-8")
        process = subprocess.Popen(
            [*program, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
        )
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    # A child starts with its parent's peak, which would hide its own.
    if resources.ru_maxrss <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        raise RuntimeError("This process is larger than the one it measures. Run this benchmark first.")
    return resources.ru_maxrss


if __name__ == "__main__":
    for what, ratio, target in measure():
        print(f"{what}: {ratio:.2f} ({target})")
