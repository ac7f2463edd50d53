import os

import pytest

from ripieno import InputError
from ripieno.state.environment import access

KEY, URL = "OPENAI_API_KEY", "OPENAI_BASE_URL"


@pytest.mark.parametrize(
    ("shell", "file", "expected"),
    [
        ({}, f"{KEY}=file\n{URL}=there", ("file", "there")),
        ({KEY: "shell"}, f"{KEY}=file", ("shell", None)),
        ({KEY: "shell"}, f"{KEY}=file\n{URL}=there", ("file", "there")),
        ({KEY: "shell", URL: "here"}, f"{URL}=there", ("shell", "here")),
        ({KEY: "shell"}, f"{KEY}=${{{KEY}}}\n{URL}=there", (f"${{{KEY}}}", "there")),
        ({}, f"\ufeffexport {KEY}='file'\r\n", ("file", None)),
    ],
)
def test_a_shell_key_never_goes_where_dotenv_points(tmp_path, monkeypatch, shell, file, expected):
    (tmp_path / ".env").write_text(file)
    for name, value in shell.items():
        monkeypatch.setenv(name, value)
    assert access(KEY, URL) == expected
    assert os.environ.get(KEY) == shell.get(KEY)


def test_a_shell_key_with_only_an_endpoint_in_dotenv_is_refused(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"{URL}=there")
    monkeypatch.setenv(KEY, "shell")
    with pytest.raises(InputError, match="Set both in the same place"):
        access(KEY, URL)
