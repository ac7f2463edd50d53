"""A loopback stand-in for E2B. It really runs the cells, unconfined: send it only tame code."""

import json
import subprocess
import sys
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from ripieno.tools.sandbox.e2b import FOLDER

KEY = "e2b_" + "0123456789" * 4


class E2BMock(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.created = []  # The body of each request for a machine.
        self.killed = []
        self.downloads = 0
        self.faults = {}  # Path: the statuses to answer with first, where None drops the connection.
        self.held = None  # A path whose requests wait for `release`.
        self.holding, self.release = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Some tests hang up on purpose.
            super().handle_error(request, client_address)

    def stop(self):
        self.release.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, path = self.server, self.path.partition("?")[0]
        body = self.read_body()
        if path == mock.held:
            mock.holding.set()
            mock.release.wait(30)
        if mock.faults.get(path):
            if status := mock.faults[path].pop(0):
                self.reply(status, {"code": status, "message": "The sandbox was not found"})
        elif path == "/v2/sandboxes":
            self.create(json.loads(body))
        elif path == "/files":
            self.write_files(body)
        else:
            self.execute(json.loads(body)["code"])

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/files":  # The health of a machine, which is asked only after a dropped connection.
            self.reply(502, {"code": 502, "message": "The sandbox was not found"})
        elif self.server.faults.get("download"):
            status = self.server.faults["download"].pop(0)
            self.reply(status, {"code": status, "message": "The sandbox was not found"})
        else:
            self.server.downloads += 1
            self.reply(200, Path(self.on_machine(parse_qs(url.query)["path"][0])).read_bytes())

    def do_DELETE(self):
        self.server.killed.append(self.path.rpartition("/")[2])
        self.send_response(204)
        self.end_headers()

    def create(self, request):
        if (key := self.headers["X-API-Key"]) != KEY:
            self.reply(401, {"code": 401, "message": f"Invalid API key {key}"})
            return
        self.server.created.append(request)
        machine = f"machine{len(self.server.created)}"
        self.reply(201, {"templateID": "t", "sandboxID": machine, "clientID": "c", "envdVersion": "0.6.2"})

    def write_files(self, body):
        written = []
        # The email package would change the line ends in a file.
        boundary = self.headers.get_param("boundary").encode()
        for part in (b"\r\n" + body).split(b"\r\n--" + boundary)[1:-1]:
            headers, _, data = part.removeprefix(b"\r\n").partition(b"\r\n\r\n")
            name = message_from_bytes(headers).get_filename()
            path = Path(self.on_machine(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            written.append({"name": path.name, "type": "file", "path": name})
        self.reply(200, written)

    def execute(self, code):
        cell = subprocess.run(
            [sys.executable, "-IS", "-c", self.on_machine(code)], capture_output=True, text=True
        )
        if cell.returncode:
            self.reply(200, {"type": "error", "name": "Error", "value": "", "traceback": cell.stderr})
        else:
            self.reply(200, {"type": "stdout", "text": cell.stdout, "timestamp": 0})

    def on_machine(self, text):
        return text.replace(FOLDER, str(self.server.folder / self.headers["E2b-Sandbox-Id"]))

    def read_body(self):
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, status, content):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
