"""Taking in a PDF, against PDFium's own extraction of its text, and at ten times the pages."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

from ripieno.documents.files import take_in
from support.documents import cells, lines, pdf, prose, text

SAMPLE = Path(__file__).resolve().parents[2] / "shared" / "data" / "documents" / "multicolumn.pdf"
PAGES = 300
# `ru_maxrss` would begin at the peak of this process.
_PEAK = """
from pathlib import Path
from ripieno.documents.files import take_in
take_in({"a.pdf": Path("a.pdf").read_bytes()})
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def measure() -> list[tuple[str, float, str]]:
    kinds = {"a report, a tenth of it tables": _report(PAGES)}
    if SAMPLE.is_file():
        kinds["two columns from pdfTeX"] = _repeated(SAMPLE)
    figures = [
        (
            f"taking in {PAGES} pages ({kind}), against PDFium's extraction",
            _against_pdfium(data),
            "at most 1.5",
        )
        for kind, data in kinds.items()
    ]
    tables = pdf(*map(_table, range(PAGES)))
    figures.append(
        (f"taking in {PAGES} pages of only tables, against the same", _against_pdfium(tables), "none")
    )
    small, large = _report(PAGES), _report(10 * PAGES)
    slower = _ratio(lambda: take_in({"a.pdf": large}), lambda: take_in({"a.pdf": small}), repeats=3)
    figures.append((f"time for {10 * PAGES:,} pages, against {PAGES}", slower, "at most 12"))
    if sys.platform == "linux":
        larger = _memory(large) / _memory(small)
        figures.append((f"peak memory for {10 * PAGES:,} pages, against {PAGES}", larger, "at most 12"))
    return figures


def _report(pages: int) -> bytes:
    return pdf(*(_table(n) if n % 10 == 9 else _prose(n) for n in range(pages)))


def _prose(number: int) -> str:
    header = text(72, 760, "Annual report") + text(520, 760, str(number + 1))
    return header + lines(72, 720, prose(54, words=20, seed=number))


def _table(number: int) -> str:
    rows = [
        [name, *(f"{(number + 7) * (n + 3) * k:,}" for k in range(1, 5))]
        for n, name in enumerate(prose(45, 3))
    ]
    return "".join(cell for row in cells(rows) for cell in row)


def _repeated(path: Path) -> bytes:
    with TemporaryDirectory() as folder, pdfium.PdfDocument(path) as sample, pdfium.PdfDocument.new() as copy:
        copy.import_pages(sample, [n % len(sample) for n in range(PAGES)])
        copy.save(Path(folder, "copy.pdf"))
        return Path(folder, "copy.pdf").read_bytes()


def _against_pdfium(data: bytes) -> float:
    return _ratio(lambda: take_in({"a.pdf": data}), lambda: _extract(data), repeats=9)


def _extract(data: bytes) -> list[str]:
    texts = []
    with pdfium.PdfDocument(data) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as text_page:
                texts.append(text_page.get_text_range())
    return texts


def _ratio(work: Callable[[], object], other: Callable[[], object], repeats: int) -> float:
    """Of the least processor time that each takes. They take turns."""
    seconds: tuple[list[float], list[float]] = ([], [])
    for _ in range(repeats):
        for times, task in zip(seconds, (work, other), strict=True):
            started = time.process_time()
            task()
            times.append(time.process_time() - started)
    return min(seconds[0]) / min(seconds[1])


def _memory(data: bytes) -> int:
    with TemporaryDirectory() as folder:
        Path(folder, "a.pdf").write_bytes(data)
        return int(subprocess.check_output([sys.executable, "-c", _PEAK], cwd=folder))
