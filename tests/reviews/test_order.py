import random
import subprocess
import sys
from unittest.mock import Mock

import pytest

from ripieno.reviews import order as ordering
from ripieno.reviews.order import Order, Profile, Value


def label(value, text="", rivals=()):
    return Profile(text, (Value("", value, rivals),))


def ordered(cases, confidence=lambda row: 0.9):
    order = Order(lambda id: cases[int(id)])
    for row in range(len(cases)):
        order.add(str(row), confidence(row), "agreed")
    return order


def read(order, count, wrong, path=""):
    """The rows that a reader meets, who corrects those in `wrong`."""
    rows = []
    for _ in range(count):
        [id] = order.next()
        order.learn(id, {path: "other"} if int(id) in wrong else {})
        rows.append(int(id))
    return rows


def test_it_starts_from_confidence_or_else_status_and_reads_no_row():
    order = Order(lambda id: pytest.fail("described"))
    for status in ("verified", "agreed", "answered", "disputed", "unanswered"):
        order.add(status, None, status)
    order.add("unsure", 0.6, "agreed")
    assert order.next(9) == ["unanswered", "disputed", "unsure", "answered", "agreed", "verified"]


@pytest.mark.slow
def test_scikit_learn_is_not_loaded_before_a_verdict():
    program = (
        "import sys; from ripieno.reviews.order import Order; order = Order(print);"
        "order.add('a', 0.5, 'agreed'); print(order.next(), 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['a'] False\n"


def test_it_learns_which_label_is_wrong_without_any_text():
    order = ordered([label(f"label {row % 5}") for row in range(100)])
    assert all(row % 5 == 3 for row in read(order, 15, range(3, 100, 5))[5:])


def test_it_learns_which_rival_means_an_error():
    order = ordered([label("a", rivals=("bc"[row % 2],)) for row in range(60)])
    assert all(row % 2 for row in read(order, 12, range(1, 60, 2))[4:])


@pytest.mark.parametrize(
    "topics",
    [
        ("my parcel is late", "please refund the fee", "the screen is broken"),
        ("我的包裹还没有到", "请把费用退给我", "手机屏幕坏了"),
        ("посылка не пришла", "верните деньги", "экран разбит"),
    ],
)
def test_it_learns_which_topic_is_wrong_in_any_script(topics):
    order = ordered([label("a", f"{row} {topics[row % 3]}") for row in range(60)])
    assert all(row % 3 == 2 for row in read(order, 12, range(2, 60, 3))[4:])


def test_a_label_that_like_rows_do_not_share_comes_first():
    topics = {"shipping": "my parcel is late", "billing": "please refund the fee"}
    cases = [label(value, f"{row} {text}") for row in range(20) for value, text in topics.items()]
    order = ordered([*cases, label("billing", "20 my parcel is late")])
    order.learn("0", {})
    assert order.next() == ["40"]


def test_a_corrected_rows_twin_comes_next():
    cases = [label(f"value {row}", f"text number {row}") for row in range(30)]
    order = ordered([*cases, cases[7]])
    order.learn("7", {"": "other"})
    assert order.next() == ["30"]


def test_it_learns_that_an_empty_field_is_wrong_among_values_that_all_differ():
    def invoice(row):
        tax = Value(f"items[{row % 3}].tax", "" if row % 4 == 0 else str(row))
        return Profile(f"invoice {row}", (Value("number", f"no. {row}"), tax))

    order = ordered([invoice(row) for row in range(80)])
    order.learn("0", {"items[0].tax": "5"})
    order.learn("4", {"items[1].tax": "6"})
    order.learn("1", {})
    assert {int(id) for id in order.next(18)} == set(range(8, 80, 4))


def test_a_few_verdicts_do_not_overturn_confidence():
    order = ordered([label("a", f"text {row}") for row in range(50)], lambda row: 0.3 if row > 39 else 0.95)
    for row in (40, 41, 42):
        order.learn(str(row), {})
    order.learn("0", {"": "b"})
    assert {int(id) for id in order.next(7)} == set(range(43, 50))


@pytest.mark.parametrize("wrong", [(), range(6)], ids=["none wrong", "all wrong"])
def test_every_row_comes_once_whatever_it_holds(wrong):
    many = tuple(Value(f"items[{item}]", str(item), confidence=item % 2) for item in range(300))
    cases = [
        Profile("", ()),
        label(""),
        label("\ud800", "\ud800"),
        label("a", "long " * 9999),
        Profile("x", many),
    ]
    order = ordered([*cases, label("a", "é")], lambda row: [None, 0, 1][row % 3])
    assert sorted(read(order, 6, wrong, path="added")) == list(range(6))
    assert order.next(3) == []


def test_undo_takes_back_what_was_learned():
    order = ordered([label("ab"[row % 2]) for row in range(20)])
    order.learn("0", {})
    before = order.next(19)
    order.learn("2", {"": "b"})
    order.learn("1", {})
    assert order.next() == ["4"]
    order.forget("1")
    order.forget("2")
    assert order.next(19) == before
    assert before[:3] == ["1", "3", "5"]


def test_rows_can_be_added_replaced_and_removed_after_a_verdict():
    cases = [label("a")] * 3
    order = ordered(cases)
    read(order, 2, ())
    cases *= 10
    for row in range(3, 30):
        order.add(str(row), 0.2 if row == 20 else 0.9, "agreed")
    assert order.next() == ["20"]
    order.add("9", 0.05, "disputed")
    assert order.next(2) == ["9", "20"]
    assert len(order.next(99)) == 28


@pytest.fixture
def small_steps(monkeypatch):
    for name, rows in {"STUDIED": 40, "SHORTLISTED": 10, "REVISITED": 5, "TAKEN_IN": 4}.items():
        monkeypatch.setattr(ordering, name, rows)


def test_a_long_table_is_swept_a_few_rows_at_a_time(small_steps):
    described = []

    def describe(id):
        described.append(id)
        return label("b" if int(id) % 10 == 9 else "a")

    order = Order(describe)
    for row in range(5000):
        order.add(str(row), 0.8 if row < 500 and row % 10 != 9 else 0.9, "agreed")
    rows = read(order, 40, range(9, 5000, 10))
    assert len(described) <= 40 + 4 * 40
    assert sum(row % 10 == 9 for row in rows) >= 8


def test_asking_for_more_than_the_shortlist_gives_every_unread_row(small_steps):
    order = ordered([label(str(row)) for row in range(200)])
    rows = read(order, 3, ())
    assert sorted([*rows, *map(int, order.next(500))]) == list(range(200))


def test_the_same_verdicts_give_the_same_order():
    chance = random.Random(0)
    cases = [label(chance.choice("abc"), "".join(chance.choices("ab ", k=30))) for _ in range(60)]
    first, second = ordered(cases), ordered(cases)
    assert read(first, 8, range(0, 60, 3)) == read(second, 8, range(0, 60, 3))
    assert first.next(5) == first.next(20)[:5] == second.next(5)


def test_preparing_does_the_first_steps_reading_and_leaves_the_order_alone(small_steps):
    cases = [label("abc"[row % 3], f"text {row % 7} {row}") for row in range(200)]
    prepared, plain = ordered(cases), ordered(cases)
    prepared.prepare()
    assert read(prepared, 10, range(0, 200, 3)) == read(plain, 10, range(0, 200, 3))

    describe = Mock(return_value=label("a"))
    order = Order(describe)
    order.prepare()
    order.add("0", 0.5, "agreed")
    order.add("1", 0.5, "agreed")
    order.prepare()
    assert describe.call_count == 2
    assert read(order, 2, ()) == [0, 1]
    assert describe.call_count == 2


def test_any_run_of_changes_keeps_offering_just_the_unread_rows(small_steps):
    chance, order, unread = random.Random(0), Order(lambda id: label(id[-1], id)), {}
    for _ in range(60):
        for id in map(str, chance.sample(range(80), chance.choice([1, 1, 50]))):
            step = chance.choice(["add", "add", "learn", "learn", "forget"])
            if step == "add":
                order.add(id, chance.random(), "agreed")
                unread.setdefault(id, True)
            elif id in unread:
                order.learn(id, {}) if step == "learn" else order.forget(id)
                unread[id] = step == "forget"
        count = chance.choice([1, 5, 99])
        rows = order.next(count)
        assert len(set(rows)) == min(count, sum(unread.values()))
        assert all(unread[id] for id in rows)
