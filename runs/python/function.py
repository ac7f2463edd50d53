"""The function itself: it reads its keywords, runs the batch, and says what is left to do."""

import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast, overload

from pydantic import BaseModel
from tqdm import tqdm

from ...answers.structured.schemas import schema_text
from ...background import run_to_its_end
from ...models.names import default_model
from ...runtime.shape import is_data_class, json_schema_of
from ...state.characters import plain
from ...state.errors import InputError
from ...state.settings import SettingKeywords
from ...tools.mcp.config import with_mcp
from ..batch import Batch
from ..columns import AddedColumns
from ..estimates.wording import describe_dry_run, describe_prompts, describe_rest
from ..jobs import SampleTally
from ..output.output import Output
from ..runner import Runner
from ..tables.source import TableOptions
from ..tables.table import Table
from ..totals import Amounts
from ..wording import broken_check, failures, reached_total, spending
from ..workers import MAX_WORKERS
from .given import additions, given_as

if TYPE_CHECKING:
    import pandas as pd


class BatchKeywords(SettingKeywords, total=False):
    """The options of `ripieno batch`, and the settings."""

    out: str | PathLike[str] | None
    template: str | None
    system: str | None
    choices: Sequence[str] | None
    schema: dict[str, Any] | type[BaseModel] | None
    check: str | Callable[..., Any] | None
    strategy: str
    examples: "Iterable[Mapping[Any, Any]] | pd.DataFrame | str | PathLike[str] | None"
    rows_from: str | None
    file_column: str | None
    draft_column: str | None
    sheet: str | None
    header_row: int | None
    limit: int | None
    dry_run: bool
    server: str | None
    jobs: int
    total_calls: int | None
    total_tokens: int | None
    total_cost: float | None
    progress: bool


_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)(?: (\d+))?")


@overload
def batch(  # pyright: ignore[reportOverlappingOverload] (a DataFrame is iterable too)
    rows: "pd.DataFrame | pd.Series", **keywords: Unpack[BatchKeywords]
) -> "pd.DataFrame": ...
@overload
def batch(
    rows: Iterable[Mapping[Any, Any] | str | PathLike[str]] | PathLike[str], **keywords: Unpack[BatchKeywords]
) -> list[dict[Any, Any]]: ...
def batch(rows: Any, **keywords: Unpack[BatchKeywords]) -> Any:
    """Answer every row, and return a copy of the rows with the added columns.

    `rows` is a list of dictionaries or texts, a DataFrame, or the path of a table or a folder. The keywords
    are the options of `ripieno batch`. After an interruption or a failure, the same call continues.
    With `out`, the answers are also written there, for `ripieno.review` and for later calls.
    """
    try:
        return _batch(rows, **cast(dict[str, Any], keywords))
    except InputError as error:
        raise InputError(_in_keywords(str(error))) from None


def _batch(
    rows: Any,
    *,
    out: str | PathLike[str] | None = None,
    strategy: str = "auto",
    check: str | Callable[..., Any] | None = None,
    examples: Any = None,
    rows_from: str | None = None,
    limit: int | None = None,
    dry_run: bool = False,
    server: str | None = None,
    jobs: int = 8,
    progress: bool = True,
    **keywords: Any,
) -> Any:
    options = TableOptions(**{name: keywords.pop(name, None) for name in TableOptions.__annotations__})
    totals, inputs = _totals(keywords), _inputs(keywords)
    _require_amount("limit", limit, int)
    _require_amount("jobs", jobs, int, MAX_WORKERS)
    given = given_as("rows", rows, options.template)
    if isinstance(table := given.source, Table) and _is_empty(table):
        added = AddedColumns(table.columns, inputs.get("schema"), bool(options.file_column), rows_from)
        return given.extended(table, additions(added.showing(errors=False, reviews=False), ()))
    settings = with_mcp({name: one for name, one in keywords.items() if one is not None})
    asking: dict[str, Any] = {}
    if server is not None:
        from ..remote import asking_on  # Slow to import.

        if callable(check):
            raise InputError(
                "A function runs here and can't be sent. Give its source as --check, or drop --server."
            )
        settings, asking = asking_on(server, settings)
    settings = {**settings, "model": settings.get("model") or default_model()}
    output = None if out is None else Path(out).expanduser()
    taught = None if examples is None else given_as("examples", examples, options.template).source
    if isinstance(taught, Table) and _is_empty(taught):
        taught = None
    work = Batch(given.source, output, strategy, settings, check, inputs, options, rows_from, taught)
    for remark in work.source.remarks:
        _warn(remark)
    runner = Runner(jobs, totals, limit=limit, **asking)
    if dry_run:
        dry = run_to_its_end(work.dry_run(runner))
        print(plain(describe_prompts(dry)), _in_keywords(plain(describe_dry_run(dry))), sep="\n")
        return None
    tally = _run(work, runner, progress)
    if work.remark:
        _warn(work.remark)
    if tally.stopped == "check":
        raise InputError(f"{broken_check(tally)} {_where_kept(work)}")
    with Output(work.output).table() as (_, added, lines):
        result = given.extended(work.table, additions(added, lines))
    if tally.finished == tally.wanted:
        work.forget_if_temporary()
    elif (told := [*filter(None, (reached_total(tally), failures(tally)))]) or work.is_temporary:
        _warn(" ".join([*told, _where_kept(work)]))
    return result


def _is_empty(table: Table) -> bool:
    return next(iter(table.rows()), None) is None


def _run(work: Batch, runner: Runner, shows_progress: bool) -> SampleTally:
    if shows_progress and work.is_temporary:  # Said now, since a kill leaves no time for it.
        print(f"Until every row is answered, the answers are kept in {work.output.parent}.", file=sys.stderr)
    try:
        with _progress(shows_progress) as watch:
            tally = run_to_its_end(work.run(replace(runner, watch=watch)))
    except BaseException:
        if work.is_temporary and work.has_paid():
            _warn(_where_kept(work))
        else:
            work.forget_if_temporary()
        raise
    if shows_progress and tally.held_back:
        rest = describe_rest(run_to_its_end(work.estimate(runner)), tally, runner.workers)
        print(_in_keywords(rest), file=sys.stderr)
    return tally


@contextmanager
def _progress(is_shown: bool) -> Iterator[Callable[[SampleTally], None]]:
    # In a log file, a bar would add a line for each row.
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    with tqdm(unit="row", disable=not is_shown, mininterval=0.2 if is_live else 30, miniters=0) as bar:

        def show(tally: SampleTally) -> None:
            done = tally.finished + tally.failed
            if bar.total is None:  # What earlier calls did says nothing of the speed.
                bar.n = bar.initial = bar.last_print_n = done
            bar.total = tally.goal
            bar.set_postfix_str(spending(tally), refresh=False)
            bar.update(done - bar.n)

        yield show if is_shown else lambda tally: None


def _inputs(keywords: dict[str, Any]) -> dict[str, Any]:
    """Takes them out of `keywords`, where a Pydantic class stays as a setting."""
    inputs = {name: keywords.pop(name, None) for name in ("system", "choices", "schema")}
    if isinstance(inputs["choices"], str):
        raise InputError("choices must be a list of texts.")
    inputs["choices"] = [] if inputs["choices"] is None else list(inputs["choices"])
    if is_data_class(schema := inputs.pop("schema")):
        keywords["data_class"], schema = schema, json_schema_of(schema)
    shaped = {} if schema is None else {"schema": json.loads(schema_text(schema))}
    return {name: one for name, one in inputs.items() if one} | shaped


def _totals(keywords: dict[str, Any]) -> Amounts:
    """Takes them out of `keywords`."""
    totals: Amounts = {}
    for kind in ("calls", "tokens", "cost"):
        if (amount := keywords.pop(f"total_{kind}", None)) is not None:
            _require_amount(f"total_{kind}", amount, (int, float) if kind == "cost" else int)
            totals[kind] = amount
    return totals


def _require_amount(name: str, amount: Any, kinds: Any, most: float = sys.float_info.max) -> None:
    if amount is not None and not (isinstance(amount, kinds) and 0 < amount <= most):
        number = "a whole number" if kinds is int else "a number"
        raise InputError(
            f"{name} must be {number} above 0" + f", and at most {most:,}" * (name == "jobs") + "."
        )


def _where_kept(work: Batch) -> str:
    if not work.is_temporary:
        return "The answers so far are kept, and the same call continues."
    return (
        f"The answers so far, with their questions, are kept in {work.output.parent} until a call with the "
        "same rows and settings has answered every row. Delete that folder if you won't continue."
    )


def _warn(text: str) -> None:
    """From the line that called `batch`, however deep this is."""
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame, depth = frame.f_back, depth + 1
    warnings.warn(_in_keywords(text), stacklevel=depth)


def _in_keywords(text: str) -> str:
    """A message of the command's, with each flag named as its keyword."""

    def keyword(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        if name not in BatchKeywords.__annotations__:
            return flag[0]
        return f"`{name}={flag[2]}`" if flag[2] else f"`{name}`"

    return re.sub(r"([Rr])un the (same )?command", r"\1un the \2call", _FLAG.sub(keyword, text))
