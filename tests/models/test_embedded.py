"""The whole path, from a loopback hub through conversion to llama.cpp, on a tiny random Llama."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import numpy as np
import pytest
from gguf.vocab import bytes_to_unicode

from ripieno.models.embedded import launch, start_embedded
from ripieno.models.embedded.llama import convert_text_model, obstacle
from ripieno.state.errors import InputError, ServiceError

WIDTH, HEADS, HEAD, VOCABULARY, THETA = 64, 2, 32, 258, 500.0
CONFIG = {
    "model_type": "llama",
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_key_value_heads": 1,
    "num_hidden_layers": 1,
    "max_position_embeddings": 16384,
    "rms_norm_eps": 1e-5,
    "rope_theta": THETA,
    "vocab_size": VOCABULARY,
}
TOKENIZER = {
    "pre_tokenizer": {"type": "ByteLevel"},
    "model": {
        "vocab": {text: byte for byte, text in bytes_to_unicode().items()} | {"zz": 256},
        "merges": ["z z"],
    },
    "added_tokens": [{"id": 257, "content": "<|im_end|>", "special": True}],
}
TEMPLATE = "{% for message in messages %}{{ message.content }}{% endfor %}"
LAYER = "model.layers.0."
SHAPES = {
    "model.embed_tokens": (VOCABULARY, WIDTH),
    "lm_head": (VOCABULARY, WIDTH),
    "model.norm": (WIDTH,),
    **{LAYER + name: (WIDTH,) for name in ("input_layernorm", "post_attention_layernorm")},
    **{f"{LAYER}self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"},
    **{f"{LAYER}self_attn.{name}_proj": (HEAD, WIDTH) for name in "kv"},
    **{f"{LAYER}mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
}
RANDOM = np.random.default_rng(0)
WEIGHTS = {name: RANDOM.normal(len(shape) == 1, 0.2, shape).astype("<f4") for name, shape in SHAPES.items()}
COMMIT = "c" * 40
HTTP = httpx.Client(timeout=120, trust_env=False, headers={"Connection": "close"})
ASCII_ONLY = {"logit_bias": [[token, False] for token in [*range(32), *range(127, VOCABULARY)]]}


def safetensors():
    header, data = {}, b""
    for name, values in WEIGHTS.items():
        bfloat16 = (values.view("<u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(bfloat16)]
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += bfloat16
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


def checkpoint(config=None, tokenizer=None, template=TEMPLATE):
    return {
        "config.json": json.dumps(CONFIG | (config or {})).encode(),
        "tokenizer.json": json.dumps(TOKENIZER | (tokenizer or {})).encode(),
        "tokenizer_config.json": json.dumps({"eos_token": "<|im_end|>", "chat_template": template}).encode(),
        "model.safetensors": safetensors(),
    }


def save(files, folder):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def reference_logprobs(tokens):
    """Llama's forward pass, as Transformers defines it."""

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5) * WEIGHTS[name]

    def project(x, name):
        return x @ WEIGHTS[f"{LAYER}{name}_proj"].T

    def rotate(x):
        angles = np.arange(len(x))[:, None, None] * THETA ** (-np.arange(0, HEAD, 2) / HEAD)
        first, second = np.split(x.reshape(len(x), -1, HEAD), 2, axis=-1)
        turned = (first + 1j * second) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], axis=-1)

    x = WEIGHTS["model.embed_tokens"][tokens]
    q, k, v = (project(norm(x, LAYER + "input_layernorm"), f"self_attn.{name}") for name in "qkv")
    scores = np.exp(rotate(q)[-1] @ rotate(k)[:, 0].T / HEAD**0.5)
    x = x[-1] + project((scores / scores.sum(-1, keepdims=True) @ v).ravel(), "self_attn.o")
    gate, up = (
        project(norm(x, LAYER + "post_attention_layernorm"), f"mlp.{name}") for name in ("gate", "up")
    )
    x = x + project(gate / (1 + np.exp(-gate)) * up, "mlp.down")
    logits = WEIGHTS["lm_head"] @ norm(x, "model.norm")
    return logits - np.log(np.exp(logits).sum())


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.files` as the repository tiny/llama."""

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        name = path.rpartition("/")[2]
        if "tiny/llama" not in path:
            self.send(b"{}", 404, {"X-Error-Code": "RepoNotFound"})
        elif "/tree/" in path:
            tree = [{"type": "file", "path": n, "size": len(d), "oid": etag(d)} for n, d in hub.files.items()]
            self.send(json.dumps(tree).encode())
        elif path.startswith("/api/"):
            self.send(json.dumps({"id": "tiny/llama", "sha": COMMIT}).encode())
        elif name not in hub.files:
            self.send(b"{}", 404, {"X-Error-Code": "EntryNotFound"})
        else:
            if self.command == "GET":
                hub.downloads.append(name)
                if name == "model.safetensors":
                    hub.weights_wanted.set()
                    hub.weights_allowed.wait()
            self.send(hub.files[name], 200, {"ETag": etag(hub.files[name]), "X-Repo-Commit": COMMIT})

    def do_HEAD(self):
        self.do_GET()

    def send(self, body, status=200, headers=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


def etag(data):
    return hashlib.sha1(data).hexdigest()


def stop(name):
    launch._running.pop(name).process.communicate(timeout=30)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), HubHandler)
    server.files, server.downloads = checkpoint(), []
    server.weights_wanted, server.weights_allowed = threading.Event(), threading.Event()
    server.weights_allowed.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("RIPIENO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.weights_allowed.set()
    server.shutdown()
    server.server_close()
    for name in [name for name in launch._running if name.startswith("local:tiny/")]:
        stop(name)


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    folder = save(checkpoint(), tmp_path_factory.mktemp("tiny"))
    convert_text_model(folder, folder / "tiny.gguf")
    return folder / "tiny.gguf"


@pytest.fixture(scope="module")
def served(model_file):
    name = f"local:{model_file}"
    with ThreadPoolExecutor(4) as pool:
        (access,) = set(pool.map(start_embedded, [name] * 4))
    yield access
    stop(name)


def chat(access, text, **options):
    return HTTP.post(
        f"{access.endpoint}/chat/completions",
        headers={"Authorization": f"Bearer {access.key}"},
        json={"messages": [{"role": "user", "content": text}], "max_tokens": 1, **ASCII_ONLY, **options},
    )


def program(source):
    """A user's program in a process group of its own, as a shell would start it."""
    source = f"from ripieno.models.embedded import start_embedded\n{source}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", source], text=True, start_new_session=True, **pipes)


def kept():
    return sorted(path.name for path in Path("cache").rglob("*") if path.is_file() and path.name != "lock")


def test_the_converted_model_computes_what_the_checkpoint_does(served):
    text = "The quick brown fox"
    reply = chat(served, text, temperature=0, logprobs=True, top_logprobs=10).json()
    top = reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
    expected = reference_logprobs(list(text.encode()))
    assert reply["usage"]["prompt_tokens"] == len(text)
    # Quantising moves these by up to 0.2; a wrong rotary order, by up to 7.
    assert max(abs(entry["logprob"] - expected[entry["id"]]) for entry in top) < 0.4


def test_the_port_is_on_loopback_with_a_key_and_no_page(served):
    assert served.endpoint.startswith("http://127.0.0.1:")
    assert chat(served._replace(key="wrong"), "Hi").status_code == 401
    assert HTTP.get(served.endpoint.removesuffix("v1")).status_code in (401, 404)


def test_many_calls_at_once_each_get_their_own_sample(served):
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda _: chat(served, "Hi", max_tokens=24, temperature=1), range(32)))
    assert len({reply.json()["choices"][0]["message"]["content"] for reply in replies}) == 32


def test_a_prefix_is_read_once(served):
    prefix = "0123456789" * 30
    chat(served, prefix + "a")
    assert chat(served, prefix + "b").json()["usage"]["prompt_tokens_details"]["cached_tokens"] == len(prefix)


@pytest.mark.slow
def test_calls_that_nearly_fill_the_context_all_fit_at_once(served):
    with ThreadPoolExecutor(5) as pool:
        replies = pool.map(lambda letter: chat(served, letter * 7000, max_tokens=64), "abcde")
    assert [reply.status_code for reply in replies] == [200] * 5


def test_a_prompt_past_the_context_is_refused(served):
    reply = chat(served, "a" * 8200)
    assert reply.status_code == 400
    assert "exceeds the available context size (8192 tokens)" in reply.json()["error"]["message"]


@pytest.mark.slow
def test_concurrent_first_runs_download_once_and_later_runs_are_offline_and_silent(hub):
    source = "start_embedded('local:tiny/llama')"
    runs = [program(source) for _ in range(2)]
    outputs, errors = zip(*(run.communicate(timeout=120) for run in runs), strict=True)
    assert [run.returncode for run in runs] == [0, 0]
    assert outputs == ("", "")
    assert sum("Converting" in error for error in errors) == 1
    assert sorted(hub.downloads) == sorted(hub.files)
    assert kept() == ["model.gguf"]
    hub.files = {}
    assert program(source).communicate(timeout=120) == ("", "")


@pytest.mark.slow
def test_ctrl_c_in_a_download_ends_a_worker_thread_and_leaves_no_litter(hub):
    hub.weights_allowed.clear()
    run = program(
        "import asyncio, contextlib\n"
        "with contextlib.suppress(KeyboardInterrupt):\n"
        "    asyncio.run(asyncio.to_thread(start_embedded, 'local:tiny/llama'))"
    )
    assert hub.weights_wanted.wait(120)
    os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=30)[1]
    assert "model.gguf" not in kept()
    hub.weights_allowed.set()
    assert chat(start_embedded("local:tiny/llama"), "Hi").is_success
    assert kept() == ["model.gguf"]


@pytest.mark.slow
def test_the_server_ends_when_its_program_is_killed(model_file):
    run = program(
        f"print(start_embedded({f'local:{model_file}'!r}).endpoint, flush=True)\nimport time; time.sleep(120)"
    )
    endpoint = run.stdout.readline().strip()
    run.kill()
    run.communicate()
    with pytest.raises(httpx.TransportError):
        for _ in range(300):
            HTTP.get(f"{endpoint}/health")
            time.sleep(0.1)


@pytest.mark.slow
def test_a_gguf_on_the_hub_is_downloaded_once(hub, model_file):
    hub.files = {"tiny.gguf": model_file.read_bytes()}
    name = "local:tiny/llama/tiny.gguf"
    start_embedded(name)
    stop(name)
    hub.files = {}
    assert chat(start_embedded(name), "Hi").is_success
    assert hub.downloads == kept() == ["tiny.gguf"]


@pytest.mark.slow
@pytest.mark.parametrize(("published", "used"), [("tiny.gguf", "tiny.gguf"), ("absent.gguf", "model.gguf")])
def test_a_published_gguf_is_preferred_wherever_it_can_be_had(hub, model_file, published, used):
    hub.files |= {"tiny.gguf": model_file.read_bytes()}
    run = program(
        "from ripieno.models.embedded.names import Checkpoint, HubFile\n"
        "from ripieno.models.embedded.store import obtain\n"
        "from ripieno.state.environment import cache_folder\n"
        f"obtain(Checkpoint('tiny/llama', HubFile('tiny/llama', {published!r})), cache_folder())"
    )
    run.communicate(timeout=120)
    assert (run.returncode, kept()) == (0, [used])
    assert ("model.safetensors" in hub.downloads) == (used == "model.gguf")


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub):
    hub.files = checkpoint({"model_type": "qwen2"})
    with pytest.raises(InputError, match=r"qwen2, not llama.*FILE\.gguf"):
        start_embedded("local:tiny/llama")
    assert "model.safetensors" not in hub.downloads


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "no config.json"),
        (checkpoint({"rope_scaling": {"factor": 8}}), "rope_scaling"),
        (checkpoint({"rope_parameters": {"rope_type": "yarn"}}), "layers differ"),
        (checkpoint(tokenizer={"pre_tokenizer": {"type": "Metaspace"}}), "tokenizer"),
        (checkpoint(tokenizer={"pre_tokenizer": {"type": "ByteLevel", "use_regex": False}}), "tokenizer"),
        (checkpoint(template=None), "chat template"),
    ],
)
def test_what_would_convert_wrongly_is_named(tmp_path, files, reason):
    assert reason in obstacle(save(files, tmp_path))


def test_a_broken_checkpoint_leaves_no_model(hub):
    hub.files["model.safetensors"] = hub.files["model.safetensors"][:-100]
    with pytest.raises(InputError, match="Can't convert"):
        start_embedded("local:tiny/llama")
    assert not list(Path("cache").glob("models/*/tiny/llama/*.gguf"))


@pytest.mark.parametrize("name", ["local:tiny/typo", "local:tiny/llama/typo.gguf"])
@pytest.mark.slow
def test_a_name_the_hub_lacks_is_explained(hub, name):
    with pytest.raises(InputError, match="Check the name"):
        start_embedded(name)


def test_a_first_run_with_no_network_can_be_tried_again(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ServiceError, match="Can't download tiny/llama"):
        start_embedded("local:tiny/llama")


def test_a_cut_off_gguf_is_explained_and_nothing_is_printed(model_file, capfd):
    Path("cut.gguf").write_bytes(model_file.read_bytes()[:-1000])
    with pytest.raises(InputError, match=r"can't load local:cut\.gguf .*corrupted or incomplete"):
        start_embedded("local:cut.gguf")
    assert capfd.readouterr() == ("", "")
