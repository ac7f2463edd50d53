"""The command-line program `llm`, as it is published, against `ripieno serve`."""

import json
import subprocess
import sys

import pytest

from support.openai_mock import tool_calls
from support.scripted import final
from support.servers import clean_environment, question, role

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    environment = tmp_path_factory.mktemp("llm")
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", environment, "llm>=0.36,<1"], check=True)
    return environment / "bin" / "llm"


@pytest.fixture(params=[False, True], ids=["chat", "responses"])
def llm(request, program, serve, tmp_path):
    abilities = {"supports_tools": True, "supports_schema": True, "responses": request.param}
    url = f"{serve()}/v1"
    models = [
        {"model_id": name, "model_name": name, "api_base": url, **abilities}
        for name in ("auto", "self-consistency")
    ]
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps(models))

    def run(*arguments):
        environment = clean_environment(LLM_USER_PATH=str(tmp_path))
        ended = subprocess.run(
            [program, *arguments], env=environment, input="", capture_output=True, text=True
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    return run


def test_it_asks_and_continues(llm, openai):
    assert llm("-m", "auto", "-s", "Be brief.", "-o", "top_p", "0.9", question(1)) == "1001"
    assert llm("--continue", "--no-stream", question(2)) == "1002"
    assert question(1) in str(openai.requests[-1])


def test_it_gets_a_text_data_and_a_dispute(llm, openai):
    openai.reply = lambda body: "text" if role(body) == "plan" else "Roses are red."
    assert llm("-m", "auto", "Write a rhyme.") == "Roses are red."
    openai.reply = '{"name": "Rex"}'
    assert json.loads(llm("-m", "auto", "--schema", "name str", "Name a dog.")) == {"name": "Rex"}
    answers = [7, 12, 12, 12, 12]
    openai.reply = lambda _: final(answers.pop())
    assert llm("-m", "self-consistency", "How many?").startswith("12\n\n**Disputed.**")


def test_it_runs_a_tool(llm, openai):
    def reply(body):
        last = body["messages"][-1]
        return f"It is {last['content']}." if last["role"] == "tool" else tool_calls(add={"a": 20, "b": 22})

    openai.reply = reply
    add = "def add(a: int, b: int):\n    return a + b"
    assert llm("-m", "auto", "--functions", add, "What is 20 + 22?") == "It is 42."
