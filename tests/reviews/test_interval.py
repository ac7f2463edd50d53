import random
from dataclasses import replace

import pytest

from ripieno.reviews.interval import Audit, Reading
from ripieno.reviews.wording import advice, words


class Table:
    """An audit of rows whose errors are known, with what a review would store."""

    def __init__(self, rows, errors, seed=0):
        self.audit, self.readings, self.depth = Audit(seed), {}, 0.0
        self.rows, self.wrong = 0, set()
        self.grow(rows, errors)

    def grow(self, rows, errors):
        ids = [str(self.rows + row) for row in range(rows)]
        self.audit.add(ids)
        self.wrong.update(ids[:errors])
        self.rows += rows

    def draw(self, count):
        ids = self.audit.draw(count, self.readings)
        self.depth = max([self.depth, *map(self.audit.place, ids)])
        return ids

    def read(self, ids):
        self.readings.update({str(id): Reading(str(id) in self.wrong, self.depth) for id in ids})
        return self.audit.accuracy(self.readings, self.depth)

    def sample(self, count):
        return self.read(self.draw(count))

    def holds(self, accuracy):
        return accuracy.low <= (self.rows - len(self.wrong - set(self.readings))) / self.rows <= accuracy.high


def test_the_interval_holds_at_every_look_where_the_textbook_one_does_not():
    held = textbook_held = 0
    for seed in range(100):
        table = Table(400, 40, seed)
        drawn = table.draw(150)
        # An interval only narrows, so the last one misses if any before it did.
        held += table.holds(table.read(drawn))
        rates = {count: len(table.wrong.intersection(drawn[:count])) / count for count in range(20, 151)}
        textbook_held += all(abs(p - 0.1) <= 1.96 * (p * (1 - p) / n) ** 0.5 for n, p in rates.items())
    assert held >= 94
    assert textbook_held < 80


def test_more_reading_never_lowers_the_lower_bound():
    table = Table(500, 40)
    lows = [table.sample(5).low for _ in range(30)]
    assert lows == sorted(lows)
    assert lows[-1] > 0.85


@pytest.mark.parametrize("picks", [range(30), range(300, 400)], ids=["wrong rows", "right rows"])
def test_picked_rows_do_not_bias_it(picks):
    held = 0
    for seed in range(40):
        table = Table(400, 60, seed)
        for start in range(3):
            table.draw(25)
            table.read([*picks[start::3], *table.draw(25)])
        held += table.holds(table.read([]))
    assert held >= 38


def test_picked_rows_alone_show_only_that_they_are_right():
    accuracy = Table(1000, 0).read(range(200))
    assert (accuracy.low, accuracy.high, accuracy.audited) == (0.2, 1, 0)
    assert words(accuracy) == "It takes rows drawn at random to say how much of this table is right."
    assert advice(accuracy) == "If 100 random rows are all right, you can say that at least 96% is right."


def test_errors_that_were_picked_and_mended_do_not_widen_it():
    mended, clean = Table(1000, 200), Table(1000, 0)
    for table in (mended, clean):
        table.read(range(200))
    assert mended.sample(100).low == clean.sample(100).low


def test_skipping_the_wrong_draws_gains_nothing():
    table = Table(1000, 150)
    drawn = table.draw(200)
    accuracy = table.read([id for id in drawn if id not in table.wrong])
    assert table.holds(accuracy)
    assert table.draw(5) == [id for id in drawn if id in table.wrong][:5]


def test_one_unanswered_draw_costs_little():
    table = Table(1000, 0)
    assert table.read(table.draw(200)[1:]).low > 0.96


def test_an_audit_of_the_first_rows_says_nothing_of_worse_ones_added_later():
    table = Table(200, 2)
    assert table.sample(100).low > 0.95
    table.grow(1800, 540)
    assert table.read([]).low < 0.5
    accuracy = table.sample(200)
    assert table.holds(accuracy)
    assert accuracy.high - accuracy.low < 0.2
    assert accuracy.audited > 200


def test_a_few_added_rows_keep_the_audit():
    table = Table(2000, 60)
    before = table.sample(300)
    table.grow(20, 0)
    assert before.low - 0.03 < table.read([]).low <= before.low + 0.001


def test_an_undone_verdict_is_drawn_again_and_restores_the_interval():
    table = Table(1000, 50)
    drawn = table.draw(100)
    before = table.read(drawn)
    del table.readings[drawn[40]]
    assert table.read([]).low < before.low
    assert table.draw(1) == [drawn[40]]
    assert table.sample(1) == before


def test_the_draws_depend_on_the_seed_and_not_on_when_rows_came():
    ids = [str(row) for row in range(1500)]
    at_once, in_parts, other = Audit(1), Audit(1), Audit(2)
    at_once.add(ids)
    other.add(ids)
    for start in (1000, 500, 0, 0):
        in_parts.add(ids[start : start + 500])
        in_parts.draw(1, ())
    assert at_once.draw(2000, ()) == in_parts.draw(2000, ()) != other.draw(2000, ())


def test_tiny_tables_are_covered_and_end_exact():
    held = 0
    for seed in range(100):
        rows = random.Random(seed).randint(1, 8)
        table = Table(rows, random.Random(-seed).randint(0, rows), seed)
        held += table.holds(table.sample(rows - 1))
        assert words(table.read([])).count("100%") == 0
        accuracy = table.sample(1)
        assert (accuracy.low, accuracy.high, advice(accuracy)) == (1, 1, "")
        assert words(accuracy) == "Every answer has been read, so 100% of this table is right."
    assert held >= 94


def test_an_empty_table_has_no_accuracy():
    accuracy = Table(0, 0).sample(5)
    assert (accuracy.low, accuracy.high, words(accuracy)) == (0, 1, "No row has an answer yet.")


def test_the_forecast_is_near_what_more_reading_gives():
    forecast = real = 0
    for seed in range(20):
        table = Table(2000, 160, seed)
        low, high = table.sample(100).after(200)
        then = table.sample(200)
        forecast, real = forecast + high - low, real + then.high - then.low
    assert forecast == pytest.approx(real, rel=0.25)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.9399, 0.9701, "Between 93% and 98%"),
        (0.29, 0.56, "Between 29% and 56%"),
        (0.95, 0.991, "At least 95%"),
        (0.98769, 0.99511, "Between 98.7% and 99.6%"),
        (0.99999, 1, "At least 99.9%"),
        (1, 1, "At least 99.9%"),
    ],
)
def test_words_round_outwards_and_never_reach_100_percent(low, high, expected):
    accuracy = replace(Table(100, 5).sample(10), low=low, high=high)
    assert words(accuracy, "the field total") == f"{expected} of the field total is right."


def test_advice_names_the_rows_that_are_left_when_they_are_few():
    assert advice(Table(40, 4).sample(10)) == "Reading the 30 unread rows would settle it."


def test_rows_that_stay_wrong_come_off_both_bounds_and_the_forecast():
    table = Table(1000, 50)
    table.read(range(10))
    mended = table.sample(100)
    left = table.audit.accuracy(table.readings, table.depth, still_wrong=10)
    assert (left.low, left.high, *left.after(100)) == pytest.approx(
        [bound - 0.01 for bound in (mended.low, mended.high, *mended.after(100))]
    )
    table.read(range(1000))
    all_read = table.audit.accuracy(table.readings, table.depth, still_wrong=5)
    assert words(all_read) == "Every answer has been read, so 99.5% of this table is right."
