"""A file that exhausts or crashes its reader is refused by name, and harms nothing else."""

import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ripieno import InputError
from ripieno.documents import limits
from ripieno.documents.files import take_in
from ripieno.documents.isolation import contained
from support import readers
from support.documents import pdf, text

LEASE = {"a.pdf": pdf(text(72, 700, "Rent is 900"))}


@pytest.mark.parametrize(
    ("reader", "cause"),
    [
        (readers.hoard, "more than 200 MB of memory"),
        (readers.spin, "more than 1 seconds"),
        (readers.crash, "crashed"),
    ],
)
@pytest.mark.slow
def test_the_refusal_names_the_file_and_the_cause_and_the_next_file_is_read(reader, cause, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 200_000_000)
    monkeypatch.setattr(limits, "SECONDS", 1 if reader is readers.spin else 60)
    with pytest.raises(InputError, match=rf"big\.pdf .*{cause}"):
        contained(reader, "big.pdf", b"")
    monkeypatch.undo()
    assert take_in(LEASE)["a.pdf"]["text"] == "Rent is 900"


def test_many_threads_share_a_few_warm_workers():
    with ThreadPoolExecutor(8) as threads:
        workers = set(threads.map(lambda _: contained(readers.own_id, "a", b""), range(40)))
    assert len(workers) <= max(psutil.cpu_count(), 2) and psutil.Process().pid not in workers


@pytest.mark.slow
def test_a_small_pdf_that_unpacks_hugely_is_refused():
    stream = zlib.compress(b"BT /F1 9 Tf 9 9 Td (a) Tj ET\n" * 10_000_000)
    bomb = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), stream)
    with pytest.raises(InputError, match=r"bomb\.pdf takes more than 1,000 MB of memory"):
        take_in({"bomb.pdf": bomb})


@pytest.mark.slow
def test_a_worker_runs_no_script_again_and_ends_when_ripieno_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(
        f"import sys; sys.path[:] = {sys.path!r}\n"
        "from ripieno.documents.isolation import contained\nfrom support import readers\n"
        "print(contained(readers.own_id, 'a', b''), flush=True)\ncontained(readers.spin, 'a', b'')"
    )
    with subprocess.Popen([sys.executable, "script.py"], stdout=subprocess.PIPE, text=True) as script:
        worker = psutil.Process(int(script.stdout.readline()))
        script.kill()
        assert script.stdout.read() == ""
    deadline = time.monotonic() + 30
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.05)
