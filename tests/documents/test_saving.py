import pytest

from ripieno import InputError, save_outputs
from ripieno.documents.contents import packed


@pytest.mark.parametrize(
    "data", [b"\x89PNG\0", b"a\r\n", "\ufeffé".encode(), b"data:text/plain;base64,QQ==", b""]
)
def test_a_file_is_saved_byte_for_byte(tmp_path, data):
    [path] = save_outputs({"in/a.png": packed("a.png", data)}, tmp_path / "new")
    assert (path, path.read_bytes()) == (tmp_path / "new" / "in" / "a.png", data)


def test_nothing_is_overwritten_and_no_link_is_followed(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (outside := tmp_path / "outside").mkdir()
    (folder / "a.txt").write_text("mine")
    (folder / "b.txt").symlink_to(outside / "b.txt")
    (folder / "in").symlink_to(outside)
    paths = save_outputs({"a.txt": "1", "b.txt": "2", "in/c.txt": "3", "in/d.txt": "4"}, folder)
    names = [path.relative_to(folder).as_posix() for path in paths]
    assert names == ["a (2).txt", "b (2).txt", "in (2)/c.txt", "in (2)/d.txt"]
    assert (folder / "a.txt").read_text() == "mine" and not list(outside.iterdir())


@pytest.mark.parametrize("name", ["../a", "/a", "in/../../a", "c:\\a", "..\\a"])
def test_a_name_that_leaves_the_folder_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="can't be a file's name"):
        save_outputs({name: "x"}, tmp_path / "out")
    assert not list(tmp_path.iterdir())
