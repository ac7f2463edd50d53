"""Each of LangGraph's steps takes a while, so a run skips the nodes that would have nothing to do."""

from itertools import pairwise, product

import pytest

from ripieno.graphs.strategies import compiled
from support.scripted import final, program, scripted

CHECK = {"check": lambda answer: True}
DEBATE = "prepare round cot+program+step-back interpreter"


@pytest.mark.parametrize(
    ("strategy", "inputs", "settings", "path"),
    [
        ("auto", {}, {}, "plan attempt interpreter decide"),
        ("auto", {}, CHECK, "plan attempt interpreter check decide"),
        ("auto", {}, {"sandbox": "off"}, "plan prepare round attempt decide"),
        ("auto", {"choices": ["42", "7"]}, {}, "plan attempt decide"),
        ("auto", {}, {"form": "text", "cross_check": False}, "plan write decide"),
        ("auto", {}, {"form": "text", **CHECK}, "plan write check decide"),
        ("cot", {}, {}, "cot judge"),
        ("cot", {}, CHECK, "cot check judge"),
        ("debate", {}, {}, f"{DEBATE} judge {DEBATE} judge"),
    ],
)
def test_a_run_takes_only_steps_that_do_something_and_all_are_drawn(strategy, inputs, settings, path):
    graph = compiled(strategy)
    model = scripted(final(42), plan="problem", program=program("ans = 6 * 7"))
    steps = {}
    for event in graph.stream(
        {"question": "Six sevens?", **inputs}, context={"model": model, **settings}, stream_mode="debug"
    ):
        if event["type"] == "task":
            steps.setdefault(event["step"], set()).add(event["payload"]["name"])

    assert " ".join("+".join(sorted(nodes)) for nodes in steps.values()) == f"begin {path} finish"
    taken = {edge for nodes in pairwise(steps.values()) for edge in product(*nodes)}
    assert taken <= {(edge.source, edge.target) for edge in graph.get_graph().edges}
