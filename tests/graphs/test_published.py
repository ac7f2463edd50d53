"""The papers' strategies send what 0.1.0 sent, call for call."""

import json
from pathlib import Path

import pytest

from support.published import CASES, prompts_of

PINNED = json.loads(Path(__file__).with_name("published_prompts.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_the_prompts_and_calls_are_unchanged(case):
    assert prompts_of(case) == PINNED[case]
