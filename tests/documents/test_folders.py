import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents import folders, limits
from ripieno.documents.paths import describe_left_out, read_bytes, read_paths
from ripieno.state.errors import InputError

KEY_HEADER = "-----BEGIN OPENSSH " + "PRIVATE KEY-----"


def write(files, folder="."):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def test_a_folder_keeps_its_relative_paths_in_order():
    write({"x/src/z.py": "z\r\n", "x/src/a/b.pdf": b"%PDF-\xff", "x/src/__init__.py": "", "x/notes.md": "n"})
    files, left_out, _ = read_paths(["x/notes.md", Path("x/src/")])
    assert list(files.items()) == [
        ("notes.md", b"n"),
        ("src/__init__.py", b""),
        ("src/a/b.pdf", b"%PDF-\xff"),
        ("src/z.py", b"z\r\n"),
    ]
    assert left_out == {}


def test_the_working_directory_gives_no_prefix(monkeypatch):
    write({"top/a.txt": "a", "top/sub/b.txt": "b"})
    monkeypatch.chdir("top/sub")
    assert list(read_paths(["."]).files) == list(read_paths([Path.cwd()]).files) == ["b.txt"]
    assert list(read_paths([".."]).files) == ["top/a.txt", "top/sub/b.txt"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".env", "A=1", "hidden"),
        ("id_ed25519", "x", "keys or credentials"),
        ("server.PEM", "x", "keys or credentials"),
        ("prod.env", "x", "keys or credentials"),
        ("aws_credentials.json", "{}", "keys or credentials"),
        ("notes.txt", f"{'words ' * 5000}{KEY_HEADER}", "keys or credentials"),
        ("~$report.docx", "x", "an Office lock file"),
        ("logo.png", "x", "a picture"),
        ("slides.ppt", "x", "neither a known document nor UTF-8 text"),
        ("program", b"\x7fELF\0", "neither a known document nor UTF-8 text"),
        ("latin.csv", b"a" * 9000 + b"\xe9", "neither a known document nor UTF-8 text"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_left_out_unless_it_is_named(name, content, reason):
    write({name: content, "secrets.py": "a" + "é" * 5000}, "f")
    files, left_out, _ = read_paths(["f"])
    assert (list(files), left_out) == (["f/secrets.py"], {f"f/{name}": reason})
    assert name in read_paths([f"f/{name}"]).files


def test_a_folder_that_is_left_out_is_one_entry():
    write({".git/a": "", ".git/b": "", "build/a": "", "secrets/a": "", ".gitignore": "build/", "a": "a"}, "f")
    assert read_paths(["f"]).left_out == {
        "f/.git": "hidden",
        "f/.gitignore": "hidden",
        "f/build": "in .gitignore",
        "f/secrets": "keys or credentials",
    }


def test_a_named_file_is_not_said_to_be_left_out():
    write({".env": "A=1", "a": "a"})
    assert read_paths([".", ".env", "a"])[:2] == ({".env": b"A=1", "a": b"a"}, {})


@pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and odd names")
def test_links_pipes_and_odd_names():
    write({"outside/a.txt": "out", "f/a.txt": "in", "f/.env": "A=1", "f/sub/b": "b", "f/a\\b.log": ""})
    links = {
        "in": "a.txt",
        "out": "../outside/a.txt",
        "far": "../outside",
        "env": ".env",
        "loop": "loop",
        "up": ".",
    }
    for name, target in links.items():
        Path("f", name).symlink_to(target)
    os.mkfifo("f/pipe")
    files, left_out, _ = read_paths(["f"])
    assert files == {"f/a.txt": b"in", "f/in": b"in", "f/sub/b": b"b"}
    assert left_out == {
        "f/.env": "hidden",
        "f/a\\b.log": "a name that programs can't be given",
        "f/pipe": "not a regular file",
        **dict.fromkeys(["f/out", "f/far"], "a link that leads out of the folder"),
        **dict.fromkeys(["f/env", "f/loop", "f/up"], "a link to a folder, or to something left out"),
    }


def test_gitignore_above_within_and_negated():
    write(
        {".gitignore": "*.md", "repo/.git": "", "repo/.gitignore": "\ufeff*.log\r\n/src/old.py \r\n[z-a]\n!"}
    )
    write(
        dict.fromkeys(["a.md", "a.log", "old.py", "sub/old.py", "sub/keep.log", "sub/b.log"], ""), "repo/src"
    )
    write({"repo/src/sub/.gitignore": "!keep.log"})
    assert list(read_paths(["repo/src"]).files) == ["src/a.md", "src/sub/keep.log", "src/sub/old.py"]


def test_an_ignored_folder_is_read_if_it_is_named():
    write({".git": "", ".gitignore": "data/\n*.tmp", "data/a.csv": "n", "data/a.tmp": ""})
    assert list(read_paths(["data"]).files) == ["data/a.csv"]


PATTERNS = st.lists(
    st.tuples(
        st.sampled_from(["", "!"]),
        st.sampled_from(["", "/"]),
        st.lists(
            st.sampled_from(["a", "b", "x.py", "*.py", "*", "**", "?", "[ab]"]), min_size=1, max_size=3
        ).map("/".join),
        st.sampled_from(["", "/"]),
    ).map("".join),
    max_size=4,
).map("\n".join)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@given(PATTERNS, PATTERNS)
def test_git_ignores_the_same_files(outer, inner):
    with TemporaryDirectory() as folder:
        names = ["b", "x.py", "a/x.py", "a/a/b", "a/a/x.py", "a/b/a", "a/b/y.py", "cc/a/b/x.py"]
        write({**dict.fromkeys(names, ""), ".gitignore": outer, "a/.gitignore": inner}, folder)
        environment = {"PATH": os.environ["PATH"]}
        subprocess.run(["git", "init", "-q", "--template="], cwd=folder, env=environment, check=True)
        listed = subprocess.check_output(
            ["git", "ls-files", "-o", "--exclude-per-directory=.gitignore"],
            cwd=folder,
            env=environment,
            text=True,
        )
        assert set(folders.read_folder(Path(folder))[0]) == set(listed.split()) & set(names)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["missing.txt"], r"Can't read missing\.txt: No such file"),
        (["x" * 5000], "Can't read x+: "),
        (["a\0b"], "can't be a path"),
        ([""], "path is empty"),
        (["empty"], "The folder empty has no file to read. It is empty."),
        (["hidden"], r"The folder hidden has no file to read. Left out: \.env \(hidden\)"),
    ],
)
def test_refusals(paths, message):
    write({"hidden/.env": ""})
    Path("empty").mkdir()
    with pytest.raises(InputError, match=message):
        read_paths(paths)


def test_too_many_files_are_refused_before_the_rest_are_read(monkeypatch):
    write({str(n): "" for n in range(50)}, "f")
    monkeypatch.setattr(limits, "MAX_FILES", 5)
    opened = []
    monkeypatch.setattr(folders, "_read", lambda path, with_pictures: opened.append(path) or b"")
    with pytest.raises(InputError, match="With the folder f, more than 5 files"):
        read_paths(["f"])
    assert len(opened) == 6


def test_too_many_files_to_look_through(monkeypatch):
    write({f"{n}.png": "" for n in range(9)}, "f")
    monkeypatch.setattr(folders, "MAX_ENTRIES", 5)
    with pytest.raises(InputError, match="The folder f has more than 5 files and folders"):
        read_paths(["f"])


def test_a_large_film_is_left_out_and_a_large_text_refused():
    write({"a.txt": "a" * 9000, "film.mp4": b"\0"}, "f")
    os.truncate("f/film.mp4", limits.MAX_BYTES + 1)
    assert list(read_paths(["f"]).files) == ["f/a.txt"]
    os.truncate("f/a.txt", limits.MAX_BYTES + 1)
    for read in (lambda: read_paths(["f"]), lambda: read_bytes("f/a.txt")):
        with pytest.raises(InputError, match=r"a\.txt, the files hold more than 200 MB"):
            read()


def test_what_was_left_out_is_told_briefly():
    assert describe_left_out({}) == ""
    left_out = {**{f"{n}.png": "a picture" for n in range(5000)}, "\x1b[2J": "hidden", "x" * 900: "hidden"}
    assert describe_left_out(left_out) == (
        f"Left out: 0.png, 1.png, 2.png, 3.png and 4,996 more (a picture); ?[2J, …{'x' * 49} (hidden)."
    )


def test_two_files_of_one_name_are_told_apart_by_their_folders():
    write({"2023/q1/a.txt": "1", "2024/q1/a.txt": "2", "2025/q1/a.txt": "3"})
    paths = [f"{year}/q1/a.txt" for year in (2023, 2024, 2025, 2024)]
    assert read_paths(paths).files == dict(zip(paths, (b"1", b"2", b"3"), strict=False))
    write({"2023/q1/b.txt": "4", "2024/q1/a.txt": "1"})
    assert [*read_paths(["2023/q1", "2024/q1"]).files] == ["2023/q1/a.txt", "2023/q1/b.txt", "2024/q1/a.txt"]
