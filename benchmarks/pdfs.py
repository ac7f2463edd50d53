"""Taking in a PDF, against the libraries' own work on it, and at ten times the pages."""

import base64
import io
import math
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

from ripieno.documents.files import take_in
from ripieno.documents.pdf import pictures
from ripieno.documents.pdf.reader import read_pdf
from support.documents import SCAN, cells, invoice, lines, pdf, prose, text

SAMPLE = Path(__file__).resolve().parents[2] / "shared" / "data" / "documents" / "multicolumn.pdf"
PAGES = 300
SCANNED_PAGES = 20
# The reader is called directly, as `take_in` runs it in another process. `ru_maxrss` would begin at our peak.
_PEAK = """
from pathlib import Path
from ripieno.documents.pdf.reader import read_pdf
read_pdf("a.pdf", Path("a.pdf").read_bytes())
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def measure() -> list[tuple[str, float, str]]:
    one_page = pdf(invoice())
    # By the clock, which counts the worker's time too. The least of many leaves out its start.
    slower = _ratio(lambda: take_in({"a.pdf": one_page}), lambda: _show(one_page), 40, time.perf_counter)
    figures = [
        ("taking in a one-page invoice, against rendering, encoding and extraction", slower, "at most 1.5")
    ]
    kinds = {"a report, a tenth of it tables": _report(PAGES), "only tables": pdf(*map(_table, range(PAGES)))}
    if SAMPLE.is_file():
        kinds["two columns from pdfTeX"] = _repeated(SAMPLE)
    for kind, data in kinds.items():
        slower = _ratio(partial(_read, data), partial(_extract, data), repeats=3)
        figures.append((f"reading {PAGES} pages ({kind}), against PDFium's extraction", slower, "none"))
    return [*figures, *_growth("pages", PAGES, _report), *_growth("scanned pages", SCANNED_PAGES, _scan)]


def _growth(what: str, pages: int, make: Callable[[int], bytes]) -> list[tuple[str, float, str]]:
    small, large = make(pages), make(10 * pages)
    ratios = {"time": _ratio(partial(_read, large), partial(_read, small), repeats=2)}
    if sys.platform == "linux":
        ratios["peak memory"] = _memory(large) / _memory(small)
    return [
        (f"{cost} for {10 * pages:,} {what}, against {pages}", ratio, "at most 12")
        for cost, ratio in ratios.items()
    ]


def _scan(pages: int) -> bytes:
    return pdf(*[SCAN] * pages)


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


def _read(data: bytes) -> object:
    return read_pdf("a.pdf", data)


def _show(data: bytes) -> tuple[str, bytes]:
    """The first page's text and picture, at our size and quality, from PDFium and Pillow alone."""
    with pdfium.PdfDocument(data) as document:
        page, encoded = document[0], io.BytesIO()
        scale = math.sqrt(pictures.PIXELS / math.prod(page.get_size()))
        image = page.render(scale).to_pil()  # pyright: ignore[reportArgumentType]
        image.save(encoded, "JPEG", quality=pictures.QUALITY)
        return page.get_textpage().get_text_range(), base64.b64encode(encoded.getvalue())


def _extract(data: bytes) -> list[str]:
    texts = []
    with pdfium.PdfDocument(data) as document:
        for page in document:
            with closing(page), closing(page.get_textpage()) as text_page:
                texts.append(text_page.get_text_range())
    return texts


def _ratio(
    work: Callable[[], object],
    other: Callable[[], object],
    repeats: int,
    clock: Callable[[], float] = time.process_time,
) -> float:
    """Of the least time that each takes. They take turns."""
    seconds: tuple[list[float], list[float]] = ([], [])
    for _ in range(repeats):
        for times, task in zip(seconds, (work, other), strict=True):
            started = clock()
            task()
            times.append(clock() - started)
    return min(seconds[0]) / min(seconds[1])


def _memory(data: bytes) -> int:
    with TemporaryDirectory() as folder:
        Path(folder, "a.pdf").write_bytes(data)
        return int(subprocess.check_output([sys.executable, "-c", _PEAK], cwd=folder))
