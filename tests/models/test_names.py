from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

from ripieno.models.names import DEFAULTS, NoModelError, default_model, label, require_model
from ripieno.models.prices import price
from ripieno.state.errors import InputError


def test_the_default_model_follows_the_environment(monkeypatch):
    with pytest.raises(NoModelError, match=r"OPENAI_API_KEY.*GOOGLE_API_KEY.*local"):
        default_model()
    monkeypatch.setenv("GEMINI_API_KEY", "key")
    assert default_model().startswith("google_genai:")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert default_model().startswith("openai:")
    monkeypatch.setenv("RIPIENO_MODEL", "local")
    assert default_model() == "local"


@pytest.mark.parametrize(("provider", "name"), DEFAULTS.items())
def test_default_models_have_a_price(provider, name):
    assert price(f"{provider}:{name}", 1000, 1000) > 0


@pytest.mark.parametrize(
    ("model", "environment", "message"),
    [
        ("", {}, "both a provider and a name"),
        ("gpt-4o", {}, "openai:NAME"),
        ("openai: ", {}, "both a provider and a name"),
        ("opneai:gpt-4o", {}, "Unsupported provider"),
        ("upstage:solar", {}, "pip install langchain-upstage"),
        ("openai:gpt-4o", {}, "Set OPENAI_API_KEY"),
        ("openai:gpt-4o", {"OPENAI_BASE_URL": "https://api.openai.com/v1/"}, "Set OPENAI_API_KEY"),
        ("google_genai:gemini", {}, "Set GOOGLE_API_KEY"),
        ("openai:gpt-4o", {"OPENAI_API_KEY": "“secret”"}, "Copy the key again"),
        ("openai:gpt-4o", {"OPENAI_BASE_URL": "localhost:8000"}, "OPENAI_BASE_URL must be a URL"),
    ],
)
async def test_a_model_that_cannot_be_called_is_refused(monkeypatch, model, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        await require_model(model, images=False)


async def test_the_embedded_model_is_refused_images():
    with pytest.raises(InputError, match="image"):
        await require_model("local", images=True)


async def test_a_keyless_server_is_accepted_without_a_request(serve, monkeypatch):
    server = serve("4")
    monkeypatch.delenv("OPENAI_API_KEY")
    await require_model("openai:llama3:8b", images=True)
    assert server.requests == []


@pytest.mark.parametrize("endpoint", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
async def test_a_shell_key_is_not_sent_where_dotenv_points(serve, ask, monkeypatch, endpoint):
    server = serve("4")
    monkeypatch.delenv("OPENAI_BASE_URL")
    Path(".env").write_text(f"{endpoint}={server.url}\n")
    with pytest.raises(InputError, match="same place"):
        await ask()
    assert server.requests == []


def test_labels():
    assert label("openai:gpt-4o") == label(ChatOpenAI(model="gpt-4o", api_key="key")) == "openai:gpt-4o"
    assert label(FakeListChatModel(responses=[])) == "FakeListChatModel"
