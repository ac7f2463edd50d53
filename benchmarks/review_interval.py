"""How often a review's interval holds the true accuracy, and how wide it is, for several kinds of reader.

    python -m benchmarks.review_interval [READER ...] [--reviews N] [--rows N]

Each review has its own seed and table. The tables are 85, 90, 95 and 99% right in turn, and wrong rows tend
to be less confident. A review holds only if the interval did at every look, which is the worst that a reader
could do by choosing when to stop.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from ripieno.reviews.review import Review
from ripieno.runs.log import SAMPLES
from ripieno.runs.output.output import folder_of
from support.batch_folders import make_batch

ERROR_RATES = (0.15, 0.10, 0.05, 0.01)


class Reader:
    """Knows which rows are wrong. Every right answer is "yes"."""

    def __init__(self, folder: Path, rows: int, error_rate: float, seed: int) -> None:
        chance = random.Random(seed)
        self.rows, self.error_rate, self.has_held = rows, error_rate, True
        # Later rows are worse, so that an audit of the first ones misleads.
        self.wrong = set(chance.sample(range(rows // 5, rows), round(rows * error_rate)))
        table = (
            {"text": "", "answer": "no", "confidence": chance.betavariate(3, 2)}
            if row in self.wrong
            else {"text": "", "answer": "yes", "confidence": chance.betavariate(5, 1.5)}
            for row in range(rows)
        )
        self.output = make_batch(folder / "answers.csv", table, choices=["yes", "no"])
        self.log = folder_of(self.output) / SAMPLES
        self.samples = self.log.read_bytes().splitlines(keepends=True)
        self.log.write_bytes(b"")
        self.answered = 0
        self.review = Review(self.output, seed=seed)

    def let_batch_answer(self, share: float) -> None:
        until = round(share * self.rows)
        with self.log.open("ab") as log:
            log.writelines(self.samples[self.answered : until])
        self.answered = until

    def read(self, rows: list) -> None:
        for row in rows:
            self.review.record(row, "yes")
            self.wrong.discard(row["row"])

    def look(self) -> tuple[float, float]:
        found = self.review.accuracy()
        right = self.answered - sum(row < self.answered for row in self.wrong)
        self.has_held &= found["low"] <= right / self.answered <= found["high"]
        return found["low"], found["high"]


Widths = Iterator[tuple[str, float]]


def steady(reader: Reader) -> Widths:
    reader.let_batch_answer(1)
    for read, more in ((100, 100), (300, 200)):
        reader.read(reader.review.sample(more))
        low, high = reader.look()
        yield f"after {read}", high - low


def hopeful(reader: Reader) -> Widths:
    """Looks after every ten rows, and stops once the table is shown to be nearly as right as it is."""
    reader.let_batch_answer(1)
    for _ in range(15):
        reader.read(reader.review.sample(10))
        low, high = reader.look()
        if low >= 1 - reader.error_rate - 0.07:
            break
    yield "at the stop", high - low


def mixed(reader: Reader) -> Widths:
    """Takes turns at doubtful and random rows."""
    reader.let_batch_answer(1)
    for _ in range(2):
        reader.read(reader.review.next(25))
        reader.read(reader.review.sample(50))
        low, high = reader.look()
    yield "after 50 doubtful and 100 random", high - low


def early(reader: Reader) -> Widths:
    """Begins on the first tenth of the table, and reads on as the batch runs."""
    for share in (0.1, 0.4, 0.95, 1):
        reader.let_batch_answer(share)
        reader.look()
        reader.read(reader.review.sample(25))
        low, high = reader.look()
    yield "after 100, of which 25 at the end", high - low


READERS: dict[str, Callable[[Reader], Widths]] = {
    one.__name__: one for one in (steady, hopeful, mixed, early)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS))
    parser.add_argument("--reviews", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=1000)
    arguments = parser.parse_args()
    print("| Reader | Held | Width in points |", *(f"{1 - rate:.0%} right |" for rate in ERROR_RATES))
    for name in arguments.readers:
        held, widths = [], defaultdict(lambda: defaultdict(list))
        for seed, rate in zip(range(arguments.reviews), cycle(ERROR_RATES)):
            with TemporaryDirectory() as folder:
                reader = Reader(Path(folder), arguments.rows, rate, seed)
                for when, width in READERS[name](reader):
                    widths[when][rate].append(100 * width)
                held.append(reader.has_held)
        for when, by_rate in widths.items():
            means = (f"{fmean(one):.1f} |" for one in by_rate.values())
            print(f"| {name} | {fmean(held):.1%} | {when} |", *means, flush=True)


if __name__ == "__main__":
    main()
