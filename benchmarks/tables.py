"""What describing a large table costs, against reading it with pandas and at ten times the size.

python -m benchmarks.tables
"""

import io
import random
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ripieno.documents import tables

ROWS = 1_000_000
REGIONS = ("North", "South", "East", "West")
START = datetime(2022, 1, 1)

# Arrow's memory is hidden from tracemalloc, and a child's `ru_maxrss` starts at its parent's.
PEAK_MEMORY = """
import re, sys
from pathlib import Path
from ripieno.documents import tables

def kilobytes(field):
    return int(re.search(field + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1])

with open(sys.argv[1]) as file:
    tables.of_text("warm.csv", file.read(50_000))
before = kilobytes("VmRSS")
tables.of_text("table.csv", Path(sys.argv[1]).read_text())
print(kilobytes("VmHWM") - before)
"""


def measure(rows: int = ROWS) -> list[tuple[str, float, str]]:
    """In CPU time of all threads, with both libraries imported. pandas reads bytes that are in memory."""
    import pandas

    # The messy file's columns are mixed on purpose.
    warnings.simplefilter("ignore", pandas.errors.DtypeWarning)
    results = []
    for what, make in (("sales", sales), ("messy sales", messy_sales), ("events", events)):
        text = make(rows)
        data = text.encode()
        ours, theirs = _seconds(_describing(text), lambda data=data: pandas.read_csv(io.BytesIO(data)))
        results.append(
            (f"describing {rows:,} rows of {what}, against pandas.read_csv", ours / theirs, "at most 2")
        )
    large, small = sales(rows), sales(rows // 10)
    growth = f"describing {rows:,} rows, against {rows // 10:,}"
    slow, quick = _seconds(_describing(large), _describing(small))
    results.append((f"{growth}: time", slow / quick, "at most 12"))
    if sys.platform == "linux":
        results.append((f"{growth}: memory", _peak_memory(large) / _peak_memory(small), "at most 12"))
    return results


def sales(rows: int) -> str:
    """Ids and amounts hardly repeat. The other columns have from 4 to 1,000 values."""
    chance = random.Random(0)
    days = [str((START + timedelta(day)).date()) for day in range(1000)]
    lines = (
        f"{row + 1},{chance.choice(days)},{chance.choice(REGIONS)},P{chance.randrange(300)},"
        f"{chance.randrange(1, 100)},{chance.uniform(0, 10_000):.2f}\n"
        for row in range(rows)
    )
    return "id,date,region,product,units,amount\n" + "".join(lines)


def messy_sales(rows: int) -> str:
    lines = sales(rows).splitlines(keepends=True)
    for place in range(1000, rows, 20_000):
        lines[place] = f'{place},03/14/2023,W.,P1,,"$1,234.50"\n'
    return "".join(lines) + "Total,,,,,5000000000\n"


def events(rows: int) -> str:
    """Codes, times and amounts hardly repeat, and there are 20,000 customers."""
    chance = random.Random(0)
    lines = (
        f"EV-{row:07},{START + timedelta(seconds=row * 31)},C{chance.randrange(20_000)},"
        f"{chance.choice(REGIONS)},{chance.uniform(0, 10_000):.2f}\n"
        for row in range(rows)
    )
    return "code,time,customer,region,amount\n" + "".join(lines)


def _describing(text: str) -> Callable[[], object]:
    return lambda: tables.of_text("table.csv", text)


def _seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median CPU time of each work. They take turns, after one turn to warm up."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(repeats + 1):
        for times, work in zip(seconds, works, strict=True):
            started = time.process_time()
            work()
            times.append(time.process_time() - started)
    return [median(times[1:]) for times in seconds]


def _peak_memory(text: str) -> int:
    """The text and the work of describing it, over what the imports take."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_text(text, encoding="utf-8")
        return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, path]))


if __name__ == "__main__":
    for what, ratio, target in measure():
        print(f"{what}: {ratio:.2f} ({target})")
