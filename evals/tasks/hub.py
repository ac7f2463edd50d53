"""Fetches a data set from the Hugging Face hub, and keeps it as the kind of table that --data reads."""

import json
import os
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...runs.drafts import written_whole
from ...runs.tables.formats import read_table
from ...state.environment import variable
from ...state.errors import InputError, ServiceError
from ..extra import require_extra
from .downloads import CACHE_ADVICE, cached_table


def hub_table(name: str, data_set: str, pattern: str) -> Path:
    """The rows of the data set's files that match `pattern`, as JSON Lines with their images beside it."""
    path = cached_table(name)
    if path.is_file():
        return path
    with written_whole(path, CACHE_ADVICE) as draft, TemporaryDirectory(dir=path.parent) as folder:
        files = _download(data_set, pattern, Path(folder))
        # A row from each file in turn, so that the first problems cover every subject.
        rows = filter(None, chain.from_iterable(zip_longest(*map(_rows, files))))
        with draft.open("w", encoding="utf-8") as table:
            for number, row in enumerate(rows, start=1):
                if image := row.get("image"):
                    row["image"] = f"{name}/{number}"
                    with written_whole(path.parent / row["image"], CACHE_ADVICE) as image_draft:
                        image_draft.write_bytes(image["bytes"])
                print(json.dumps(row), file=table)
    return path


def _download(data_set: str, pattern: str, folder: Path) -> list[Path]:
    from huggingface_hub import HfApi
    from huggingface_hub.errors import GatedRepoError

    hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT"), token=variable("HF_TOKEN"))
    try:
        hub.snapshot_download(
            data_set, repo_type="dataset", allow_patterns=pattern, local_dir=folder, cache_dir=folder / ".hub"
        )
    except GatedRepoError:
        raise InputError(
            f"{data_set} is gated. Accept its terms at https://huggingface.co/datasets/{data_set} and set "
            "HF_TOKEN, or use --data FILE."
        ) from None
    except Exception as error:  # The hub's client lets through those of its HTTP and storage libraries.
        cause = type(error).__name__
        raise ServiceError(f"Can't download {data_set} ({cause}). Try again, or use --data FILE.") from None
    if files := sorted(folder.glob(pattern)):
        return files
    raise ServiceError(f"{data_set} has no file like {pattern}. Use --data FILE.")


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    if file.suffix != ".parquet":
        yield from (row.cells for row in read_table(file).rows())
        return
    require_extra("pyarrow")
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as parquet:
        for batch in parquet.iter_batches(batch_size=64):
            yield from batch.to_pylist()
