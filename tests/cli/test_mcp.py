import json
import re
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import httpx
import pytest

from support.command_line import COMMAND, cli
from support.scripted import final
from support.servers import role, wait_until
from support.shop import ORDER, TOKEN, call, open_shop

shop = pytest.fixture(open_shop)


def conducting(*calls):
    """A conductor that makes these calls, and then answers with the first one's reply."""

    def reply(body):
        if role(body) == "plan":
            return "fact"
        heard = re.search(r'output:\n"""\n(.*)', body["messages"][-1]["content"])
        return final(heard[1]) if heard else "\n".join(calls)

    return reply


def files_with_the_token(shop):
    kept = (path for path in Path.cwd().rglob("*") if path.is_file() and shop.folder not in path.parents)
    return [path for path in kept if TOKEN.encode() in path.read_bytes()]


@pytest.mark.slow
def test_a_run_outlasts_a_server_that_will_not_start_and_then_dies(openai, shop, monkeypatch):
    calls = call("place_order", **ORDER), call("audit", after="place_order"), call("environment")
    openai.reply = conducting(*calls)
    shop.trouble("dies at the start")
    path = str(Path(shop.file).relative_to(Path.cwd()))
    asked = cli("ask", "Order.", "--mcp", path, "--allow-tool", "place_order")
    assert asked.exit_code == 3 and "ripieno resume" in asked.stderr and not openai.requests
    assert "'shop' did not start" in asked.stderr and "the token [key] was refused" in asked.stderr
    shop.trouble("dies in a call")
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(shop.folder)
        assert "failed in a call of audit" in cli("resume").stderr and not shop.running()
    shop.trouble("")
    assert cli("resume").stdout == "Ordered 42 parts for Ada.\n" and shop.calls == ["place_order Ada"]
    assert re.search(r'"SHOP_TOKEN": ?"\[key]"', cli("show").stdout) and not files_with_the_token(shop)


@pytest.mark.slow
def test_a_withheld_tool_is_named_and_a_follow_up_can_allow_it(openai, shop):
    openai.reply = conducting(call("place_order", **ORDER))
    asked = cli("ask", "Order.", "--mcp", shop.file)
    assert "withheld: place_order. Allow one with --allow-tool" in asked.stderr and not shop.calls
    allowed = cli("ask", "--continue", "Go on.", "--allow-tool", "place_order")
    assert allowed.stdout == "Ordered 42 parts for Ada.\n" and "withheld" not in allowed.stderr
    other = shutil.copy(shop.file, "other.json")
    assert "withheld: place_order" in cli("ask", "--continue", "Again.", "--mcp", other).stderr


@pytest.mark.slow
def test_ctrl_c_leaves_no_server_and_a_run_to_resume(openai, shop):
    openai.reply = conducting(call("audit"))
    shop.trouble("hangs in a call")
    with subprocess.Popen([COMMAND, "ask", "Audit.", "--mcp", shop.file]) as process:
        wait_until(lambda: shop.calls)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    wait_until(lambda: not shop.running(), 30)
    shop.trouble("")
    assert cli("resume").stdout == "All is well.\n"


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("is_batch", [False, True])
def test_an_order_that_was_interrupted_is_not_placed_again(openai, shop, ending, is_batch):
    openai.reply = conducting(call("place_order", **ORDER))
    Path("questions.csv").write_text("question\nOrder.\n")
    command = ("batch", "questions.csv", "--out", "answers.jsonl") if is_batch else ("ask", "Order.")
    command += ("--mcp", shop.file, "--allow-tool", "place_order")
    shop.trouble("hangs after an order")
    with subprocess.Popen([COMMAND, *command]) as process:
        wait_until(lambda: "hanging" in shop.calls, 120)
        process.send_signal(ending)
    wait_until(lambda: not shop.running(), 30)
    shop.trouble("")
    resumed = cli(*command) if is_batch else cli("resume")
    assert resumed.exit_code == 0 and shop.calls == ["place_order Ada", "hanging"]
    told = json.loads(Path("answers.jsonl").read_text())["remarks"][0] if is_batch else resumed.stderr
    assert re.search(r"place_order was called with .*Ada.* may have taken effect", " ".join(told.split()))


@pytest.mark.slow
def test_a_batch_and_an_evaluation_share_one_session_and_know_their_servers(openai, shop):
    openai.reply = conducting(call("get_stock", part="nuts"), call("environment"))
    Path("questions.csv").write_text("question,answer\n" + "".join(f"Nuts {n}?,950\n" for n in range(6)))
    batch = ("batch", "questions.csv", "--out", "answers.csv")
    done = cli(*batch, "--mcp", shop.file)
    assert done.stdout.split() == ["answered", "6"] and done.stderr.count("withheld: place_order") == 1
    assert cli("eval", "questions.csv", "-s", "auto", "--out", "results", "--mcp", shop.file).exit_code == 0
    samples = Path("results/samples.jsonl").read_text().splitlines()
    assert [json.loads(line)["correct"] for line in samples] == [True] * 6
    assert len(shop.noted("pids")) == 1 and len(shop.calls) == 12 and not files_with_the_token(shop)

    assert "other settings: mcp was" in cli(*batch).stderr
    allowing = (*batch, "--mcp", shop.file, "--allow-tool", "*")
    assert "other settings: allow_tools was" in cli(*allowing).stderr
    assert "would act twice" in cli(*allowing, "--total-calls", "99", "--out", "others.csv").stderr
    shop.entry["env"]["SHOP_TOKEN"] = "a-renewed-token"
    assert cli(*batch, "--mcp", shop.file).exit_code == 0 and len(shop.calls) == 12


@pytest.mark.slow
def test_serve_uses_the_operators_servers_and_never_a_callers(openai, shop):
    openai.reply = conducting(call("place_order", **ORDER), call("get_stock", part="nuts"))
    with shop.over_http():
        command = [COMMAND, "serve", "--port", "0", "--mcp", shop.file]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = next(line for line in process.stderr if line.startswith("Serving")).split()[-1]
                body = {"model": "auto", "messages": [{"role": "user", "content": "Order."}]}
                post = partial(httpx.post, f"{url}/chat/completions", timeout=120)
                refused = post(json=body | {"mcp": shop.config})
                post(json=body | {"allow_tools": ["*"]})
                answered = post(json=body)
            finally:
                process.kill()
    assert refused.json()["error"]["param"] == "mcp" and set(shop.calls) == {"get_stock nuts"}
    assert answered.json()["choices"][0]["message"]["content"].startswith("Not run")


def test_sampling_flags_reach_the_model(openai):
    flags = ("--sampling", "top-p=0.5", "--sampling", "verbosity=low")
    assert cli("ask", "Hello.", "--form", "text", *flags).exit_code == 0
    assert (openai.requests[0]["top_p"], openai.requests[0]["verbosity"]) == (0.5, "low")
    assert "takes NAME=VALUE" in cli("ask", "Hello.", "--sampling", "top_p").stderr
