import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from ripieno import InputError
from ripieno.runs.review_log import REVIEWS, Draw, ReviewLog


def sample(id, answer="a", fingerprint=None):
    return {"id": str(id), "fingerprint": fingerprint or f"print {id}", "answer": answer}


def answers(verdicts):
    return {id: verdict.answer for id, verdict in verdicts.items()}


def test_the_latest_verdict_holds_and_an_undo_brings_back_the_one_before(tmp_path):
    log = ReviewLog(tmp_path)
    log.record(sample(1), "b")
    log.record(sample(1), "c")
    log.record(sample(2), "a")
    assert answers(log.verdicts) == {"1": "c", "2": "a"}
    assert [log.undo("1"), log.undo("2"), log.undo("2")] == [True, True, False]
    again = ReviewLog(tmp_path)
    assert answers(again.verdicts) == {"1": "b"}
    assert again.verdicts["1"].model_answer == "a"
    assert again.length == 5
    assert stat.S_IMODE(log.path.stat().st_mode) == 0o600


def test_a_verdict_that_is_sent_twice_needs_one_undo(tmp_path):
    log = ReviewLog(tmp_path)
    log.record(sample(1), "b")
    log.record(sample(1), "b")
    log.undo("1")
    assert log.verdicts == {}


def test_a_verdict_holds_for_its_own_question_only(tmp_path):
    log = ReviewLog(tmp_path)
    log.record(sample(1), "b")
    assert log.verdict_on(sample(1, answer="asked again")).answer == "b"
    assert log.verdict_on(sample(1, fingerprint="another question")) is None


def test_a_kill_at_any_byte_loses_only_the_entry_that_was_being_written(tmp_path):
    log = ReviewLog(tmp_path)
    log.record(sample(1), "b")
    first = log.path.read_bytes()
    log.record(sample(2), "é")
    whole = log.path.read_bytes()
    for left in [first + b"\0" * 40, *(whole[:end] for end in range(len(first), len(whole), 7)), whole[:-1]]:
        log.path.write_bytes(left)
        ReviewLog(tmp_path).record(sample(3), "c")
        kept = {"2": "é"} if left == whole[:-1] else {}
        assert answers(ReviewLog(tmp_path).verdicts) == {"1": "b", "3": "c"} | kept


def test_writers_at_once_lose_nothing_and_see_each_other(tmp_path):
    logs = [ReviewLog(tmp_path) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: logs[id % 2].record(sample(id), "b"), range(20)))
    logs[0].note_draw(Draw(7, 0.5))
    logs[1].refresh()
    assert len(logs[1].verdicts) == 20
    assert logs[0].events == logs[1].events


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"format": 2}, "newer Ripieno"),
        ({"format": 1, "kind": "undo", "id": 3}, "not an entry"),
        ([], "not an"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_left_alone(tmp_path, entry, reason):
    ReviewLog(tmp_path).record(sample(1), "b")
    with (tmp_path / REVIEWS).open("a") as file:
        file.write(json.dumps(entry) + "\n")
    with pytest.raises(InputError, match=f"line 2: .*{reason}"):
        ReviewLog(tmp_path)
