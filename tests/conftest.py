import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from ripieno.garbage import collect_less
from ripieno.models import clients, gate, providers
from ripieno.state import environment
from ripieno.tools.sandbox.local import CORES
from support.openai_mock import OpenAIMock

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=200)
settings.load_profile("seeded")

os.environ.update(
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    LANGGRAPH_CLI_NO_ANALYTICS="1",
    LANGGRAPH_NO_VERSION_CHECK="true",
    HF_HUB_DISABLE_TELEMETRY="1",
)
# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
collect_less()
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_xdist_auto_num_workers(config):
    """A few named tests start sooner without workers, and the slow ones want the cores to themselves."""
    if config.args_source == config.ArgsSource.ARGS or config.option.markexpr != "not slow":
        return 0
    return min(CORES + 1, 8)  # One more, as many tests wait on a mock.


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """No test sees the developer's keys, `.env` or saved runs."""
    for name in list(os.environ):
        service = name.startswith(("OPENAI_", "GOOGLE_", "GEMINI_", "E2B_", "RIPIENO_"))
        if (service or name.endswith("_API_KEY")) and name != "RIPIENO_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("RIPIENO_HOME", str(tmp_path / "home"))
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("RIPIENO_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    environment.dotenv.cache_clear()
    # Nothing is remembered of an earlier test's mock that had the same port.
    monkeypatch.setattr(clients, "_clients", {})
    providers.hosted_client.cache_clear()
    providers._openai.cache_clear()


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(gate, "BACKOFF_SECONDS", 0.001)


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the published tasks and recordings in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def openai(isolated, monkeypatch):
    """A loopback model that is also the default one. Set its `reply`."""
    with OpenAIMock() as server:
        for name, value in {**server.env, "RIPIENO_MODEL": "openai:mock"}.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser
