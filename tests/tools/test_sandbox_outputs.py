"""A sandbox's account of the files that a program wrote may be forged."""

import io

import pytest

from ripieno.tools.sandbox import parcel
from ripieno.tools.sandbox.outputs import accept


@pytest.mark.parametrize(
    "name", ["../x", "/x", "b/../../x", "a/inside", "C:\\x", ".env", "b\n", "\ud800", ""]
)
def test_a_name_that_could_do_harm_is_refused_and_told(name):
    outputs, note = accept({"files": {"a": b"1", name: b"2"}}, {})
    assert outputs == {"a": b"1"}
    assert repr(name) in note


def test_the_limits_hold_on_our_side_too():
    outputs, note = accept({"files": {f"{n:03}": b"" for n in range(101)} | {"0": bytes(51 << 20)}}, {})
    assert list(outputs) == [f"{n:03}" for n in range(100)]
    assert note.startswith("Written but not returned: '0', '100'. ")


@pytest.mark.parametrize(
    "told", [{"left": "1", "left_names": []}, {"left": 1, "left_names": 5}, {"left": -1}]
)
def test_a_senseless_count_is_ignored(told):
    assert accept({"files": {"a": b"1"}, **told}, {}) == ({"a": b"1"}, "")


def test_a_reply_that_is_cut_short_is_not_taken_for_whole():
    whole = b"".join(parcel.pack({"limit": None, "files": {"a": b"\n1", "b": b"23"}}))
    assert parcel.unpack(io.BytesIO(whole)) == {"limit": None, "files": {"a": b"\n1", "b": b"23"}}
    with pytest.raises(ValueError, match="cut short"):
        parcel.unpack(io.BytesIO(whole[:-1]))
