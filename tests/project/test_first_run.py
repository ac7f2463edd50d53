"""The README's first command, on the embedded model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

COMMAND = Path(sys.executable).with_name("ripieno")
QUESTION = "A warehouse has 347 crates with 289 bolts each. It ships 15678 bolts. How many bolts are left?"


@pytest.mark.slow
@pytest.mark.parametrize(("strategy", "status"), [("auto", "agreed"), ("meta", "answered")])
def test_with_no_key_the_answer_comes_from_a_program_that_ran(strategy, status):
    # Greedy, since a test should not depend on a draw.
    command = [COMMAND, "ask", "-s", strategy, "--json", "--temperature", "0", QUESTION]
    asked = subprocess.run(command, capture_output=True, text=True, check=True)
    result = json.loads(asked.stdout)
    assert (result["answer"], result["status"]) == ("84605", status)
    assert any(step["answer"] == "84605" for step in result["steps"] if step["kind"] == "program")
    assert "embedded model" in asked.stderr
