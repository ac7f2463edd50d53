"""A test's handle on the MCP server of `mcp_shop.py`."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from ripieno.tools.mcp.pool import close_servers

from .scripted import consult
from .servers import clean_environment, wait_until

SCRIPT = Path(__file__).with_name("mcp_shop.py")
TOKEN = "canary-7f3a9c1e5b"
ORDER = {"customer": "Ada", "lines": [{"part": "bolts", "count": 30}, {"part": "nuts", "count": 12}]}


def call(tool, **arguments):
    return consult(tool, json.dumps(arguments))


def open_shop(tmp_path):
    """A fixture."""
    yield Shop(tmp_path / "shop")
    close_servers()


class Shop:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.entry = {
            "command": sys.executable,
            "args": [str(SCRIPT), str(folder)],
            "env": {"SHOP_TOKEN": TOKEN},
        }

    @property
    def config(self):
        return {"mcpServers": {"shop": self.entry}}

    @property
    def file(self):
        path = self.folder / "mcp.json"
        path.write_text(json.dumps(self.config))
        return str(path)

    def noted(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    @property
    def calls(self):
        return self.noted("calls")

    def trouble(self, kind):
        (self.folder / "trouble").write_text(kind)

    def running(self):
        """Its processes and their children. One that has ended but was not collected is not running."""
        listed = ["ps", "-o", "stat=", "-p", ",".join(self.noted("pids"))]
        states = subprocess.run(listed, capture_output=True, text=True, check=False).stdout.split()
        return [state for state in states if not state.startswith("Z")]

    @contextmanager
    def over_http(self, transport="streamable-http"):
        """Started again, it keeps its port."""
        ports = self.noted("port")
        env = clean_environment(SHOP_TOKEN=TOKEN, SHOP_PORT=ports[0] if ports else "0")
        with subprocess.Popen([sys.executable, SCRIPT, self.folder, transport], env=env) as process:
            try:
                port = wait_until(lambda: self.noted("port")[len(ports) :])[0]
                url = f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
                self.entry = {"url": url, "headers": {"Authorization": f"Bearer {TOKEN}"}}
                yield self
            finally:
                process.kill()
