"""The operator's MCP servers under `langgraph dev`, which raises on any call that blocks a loop."""

import importlib.util
import json
import runpy
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from ripieno.runs.remote import asking_on
from support.openai_mock import OpenAIMock, in_turn
from support.scripted import final
from support.servers import wait_until
from support.shop import Shop, call

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not importlib.util.find_spec("langgraph_api"), reason="needs the studio group"),
]


def test_a_caller_uses_the_operators_servers_and_names_none(tmp_path):
    langgraph_dev = runpy.run_path(str(Path(__file__).with_name("test_langgraph_dev.py")))["langgraph_dev"]
    near, far, theirs = (Shop(tmp_path / name) for name in ("near", "far", "theirs"))
    turn = "\n".join([call("near/get_stock", part="nuts"), call("far/get_stock", part="bolts")])
    with far.over_http(), OpenAIMock(in_turn(turn, final(2150))) as model:
        (tmp_path / "mcp.json").write_text(json.dumps({"near": near.entry, "far": far.entry}))
        variables = {"OPENAI_BASE_URL": model.url, "RIPIENO_MODEL": "openai:mock", "RIPIENO_MCP": "mcp.json"}
        variables["RIPIENO_ALLOW_TOOLS"] = "near/*"
        with langgraph_dev(tmp_path, **variables) as url, get_sync_client(url=url, api_key=None) as client:
            assert asking_on(url, {})[1]["has_acting_tools"]
            result = client.runs.wait(None, "meta", input={"question": "How many parts?"})
            assert [step["text"] for step in result["steps"] if "given" in step] == ["950", "1200"]
            for asked in (
                {"context": {"mcp": theirs.config}},
                {"config": {"configurable": {"mcp": theirs.file}}},
            ):
                client.runs.wait(None, "meta", input={"question": "?"}, raise_error=False, **asked)
    assert not theirs.noted("pids")
    wait_until(lambda: not near.running(), 30)
