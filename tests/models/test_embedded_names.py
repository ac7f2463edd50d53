import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.models.embedded import require_embedded
from ripieno.models.embedded.names import DEFAULT_REPOSITORY, Checkpoint, Files, HubFile, parse
from ripieno.state.errors import InputError


def gguf(name):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"GGUF")
    return path.resolve()


def test_names_on_the_hub():
    assert parse("local").repository == DEFAULT_REPOSITORY
    assert parse("local:owner/repo-1.5") == Checkpoint("owner/repo-1.5")
    assert parse("local:owner/repo/q4/a.gguf") == Files(HubFile("owner/repo", "q4/a.gguf"))
    assert parse("local:o/r/a.gguf+o/r/b.gguf") == Files(HubFile("o/r", "a.gguf"), HubFile("o/r", "b.gguf"))


@pytest.mark.parametrize("name", ["a.gguf", "owner/repo/a.gguf", "my models/c++ é.GGUF"])
def test_a_file_here_is_used_whatever_its_name(name):
    path = gguf(name)
    assert parse(f"local:{name}") == Files(path)
    assert parse(f"local:{path}+{name}") == Files(path, path)


def test_the_home_folder_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = gguf("a.gguf")
    assert parse("local:~/a.gguf") == Files(path)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("", "Write local, "),
        ("smollm", "Write local, "),
        ("a/b/c", "Write local, "),
        ("../up", "Write local, "),
        ("real.gguf+", "Write local, "),
        ("real.gguf+real.gguf+real.gguf", "Write local, "),
        ("missing.gguf", "Can't read the model file missing.gguf"),
        ("real.gguf+missing.gguf", "Can't read the model file missing.gguf"),
        ("/no/such/file.gguf", "Can't read the model file"),
        ("some/folder/typo.gguf", "Can't read the model file"),
        ("owner/repo/../../a.gguf", "Can't read the model file"),
        ("page.gguf", "not a GGUF"),
    ],
)
def test_a_bad_name_is_explained(target, message):
    gguf("real.gguf")
    gguf("some/folder/real.gguf")
    Path("page.gguf").write_text("<html>")
    with pytest.raises(InputError, match=message):
        require_embedded(f"local:{target}", images=False)


def test_only_a_model_with_a_projector_takes_images():
    gguf("a.gguf")
    require_embedded("local:a.gguf+a.gguf", images=True)
    require_embedded("local:HuggingFaceTB/SmolVLM-256M-Instruct", images=True)
    for name in ("local", "local:a.gguf", "local:owner/repo"):
        require_embedded(name, images=False)
        with pytest.raises(InputError, match=r"can't see images.*SmolVLM"):
            require_embedded(name, images=True)


@given(st.lists(st.sampled_from(["/", "+", ".gguf", "..", "~", "a", "\0"]) | st.text(max_size=3)))
def test_no_name_leads_out_of_the_cache(pieces):
    with suppress(InputError):
        source = parse("local:" + "".join(pieces))
        for remote in [[source.repository]] if isinstance(source, Checkpoint) else filter(None, source):
            assert not Path(*remote).is_absolute()
            assert ".." not in Path(*remote).parts


def test_importing_loads_no_runtime():
    program = "import sys, ripieno.models.embedded; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"xllamacpp", "gguf", "numpy", "huggingface_hub"} & set(loaded)
