"""The flags with which `batch` and `eval` make questions of a table's rows."""

from functools import wraps
from typing import Any

import click

from .options import Command


def table_options(command: Command) -> Command:
    """Add the flags of `TableOptions`. The command receives them as `options`."""

    @click.option("--template", metavar="TEXT", help="The question, with {column} for a row's cells.")
    @click.option("--sheet", metavar="NAME", help="The sheet to read, where a workbook has several.")
    @click.option("--file-column", metavar="COLUMN", help="The column with the path of each row's file.")
    @click.option("--draft-column", metavar="COLUMN", help="The column of answers that are to be checked.")
    @click.option(
        "--header-row",
        type=click.IntRange(1, 1_000_000),
        metavar="N",
        help="The sheet's row or the file's line that names the columns, where a guess would be wrong.",
    )
    @wraps(command)
    def with_options(
        template: str | None,
        sheet: str | None,
        file_column: str | None,
        header_row: int | None,
        draft_column: str | None,
        **values: Any,
    ) -> Any:
        from ..runs.tables.source import TableOptions

        return command(options=TableOptions(template, sheet, file_column, header_row, draft_column), **values)

    return with_options
