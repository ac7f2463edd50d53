"""Keeps each image or file of the saved runs once, under its hash, for as long as a run uses it."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ...state.errors import InputError
from ..drafts import written_whole
from .claims import Claims

# A checkpoint holds `{REFERENCE: name}`. No attached file can have this name, so no input looks like one.
REFERENCE = "/attachment"
# In MessagePack, two bytes stand between a key and a text of this length.
_PACKED_REFERENCE = re.compile(REFERENCE.encode() + rb"..([0-9a-f]{64})", re.DOTALL)
_WHOLE_OR_DRAFT = re.compile(r"[0-9a-f]{64}|\..+\.part")


class Attachments:
    def __init__(self, home: Path) -> None:
        self.folder = home / "attachments"
        self.claims = Claims(home)

    def put(self, text: str, run_id: str) -> str:
        """Gives the attachment's name. The caller has claimed the run."""
        content = text.encode(errors="surrogatepass")
        path = self.folder / hashlib.sha256(content).hexdigest()
        with self.claims.on_attachments():
            self.claims.reserve(run_id, path.name)
            if not path.exists():
                with written_whole(path, "Make room, or set RIPIENO_HOME elsewhere.") as draft:
                    draft.write_bytes(content)
        return path.name

    def get(self, name: str) -> str:
        try:
            return (self.folder / name).read_bytes().decode(errors="surrogatepass")
        except FileNotFoundError:
            raise InputError(f"This run's attachments are gone from {self.folder}. Ask again.") from None

    def delete_unused(self, saved: Iterable[bytes]) -> None:
        """`saved` gives every checkpoint and write, and must not read any until it is iterated."""
        with self.claims.on_attachments():
            # In this order, since a run gives up its reservations once its checkpoints are saved.
            used = self.claims.reserved()
            used.update(name.decode() for packed in saved for name in _PACKED_REFERENCE.findall(packed))
            for path in self.folder.iterdir():
                if _WHOLE_OR_DRAFT.fullmatch(path.name) and path.name not in used:
                    path.unlink()
