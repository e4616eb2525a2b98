"""Writing rows to a file or to standard output."""

from pathlib import Path
from typing import get_args

import click

from fallax.documents.sources import format_of
from fallax.documents.tables import TableFormat
from fallax.errors import InputError

target_argument = click.argument("target", metavar="[FILE]", default="-")
format_option = click.option(
    "--format", type=click.Choice(get_args(TableFormat)), help="[default: by file name, or csv]"
)


def table_format(target: str, format: TableFormat | None) -> TableFormat:
    return format or ("jsonl" if format_of(target) == "jsonl" else "csv")


def write_table(target: str, content: str, format: TableFormat) -> None:
    if target == "-":
        click.echo(content.encode(), nl=False)
        return
    try:
        # Without a byte order mark, Excel takes a CSV file for a legacy encoding.
        Path(target).write_bytes(content.encode("utf-8-sig" if format == "csv" else "utf-8"))
    except OSError as error:
        raise InputError(f"Could not write {target}: {error.strerror}.") from error
