"""Reads a text file that configures a run, such as a check, a schema or a list of MCP servers."""

from pathlib import Path

from ..state.errors import InputError

MAX_CHARACTERS = 50_000_000


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"Can't read {str(path)[:300]}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{path} is binary, or text in another encoding. Save it as UTF-8 text.") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has over {MAX_CHARACTERS:,} characters. Give a smaller file.")
    return text
