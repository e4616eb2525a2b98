import os
from pathlib import Path

import click
import msgspec

from fallax.cli import options
from fallax.cli.table_file import write_table
from fallax.cli.terminal import progress
from fallax.documents.sources import format_of
from fallax.documents.tables import TableFormat, read_rows, write_rows
from fallax.enrichment.batch import CONCURRENCY
from fallax.enrichment.cases import enrich_cases, gaps
from fallax.enrichment.prompts import REPRESENTATIONS
from fallax.errors import InputError, SetupError
from fallax.schema import Case
from fallax.settings import Settings


@click.command()
@click.argument("source", metavar="CASES")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path),
    required=True,
    help="JSON Lines, or CSV if the name ends in .csv. - is standard output.",
)
@click.option(
    "--only",
    type=click.Choice(REPRESENTATIONS),
    multiple=True,
    default=REPRESENTATIONS,
    help="Write just this one. May be repeated.",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, 64),
    default=CONCURRENCY,
    show_default=True,
    help="Requests at a time.",
)
@options.encoding_option
def enrich(
    source: str, out: Path, only: tuple[str, ...], concurrency: int, encoding: str | None
) -> None:
    """Add a counterargument, goal, explanation and structure to each case.

    CASES is CSV or JSON Lines with `text` and `label`, or - for standard input. The texts, but
    never the labels, are sent to FALLAX_LLM_MODEL at FALLAX_LLM_URL. What a case has already is
    kept. Answers are cached, so the same command resumes a run that was interrupted.
    """
    cases = _read_cases(source, encoding)
    if str(out) != "-":
        _check_destination(out, source)
    wanted = len(gaps(cases, only))
    with progress("Enriching", wanted) as advance:
        cases = enrich_cases(cases, Settings.load(), only, concurrency, advance)
    format: TableFormat = "csv" if format_of(str(out)) == "csv" else "jsonl"
    table = write_rows(map(msgspec.structs.asdict, cases), Case.__struct_fields__, format)
    write_table(str(out), table, format)
    blank = gaps(cases, only)
    click.echo(f"Cases: {len(cases):,}. Enrichments added: {wanted - len(blank):,}.", err=True)
    if blank:
        raise SetupError(
            f"The language model declined {len(blank):,}, left blank. The first is the "
            f"{blank[0][1]} of case {blank[0][0] + 1}. Run it again to ask for those alone."
        )


def _check_destination(out: Path, source: str) -> None:
    """Before any request, since each can cost money."""
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise InputError(f"{out.parent} is not a folder that you can write to.")
    if source != "-" and out.resolve() == Path(source).resolve():
        raise InputError("Give --out another name, or the file's other columns would be lost.")


def _read_cases(source: str, encoding: str | None) -> list[Case]:
    cases = []
    for line, cells in read_rows(source, ("text", "label"), REPRESENTATIONS, encoding):
        cells = {name: cell.strip() for name, cell in cells.items()}
        for name in ("text", "label"):
            if not cells[name]:
                raise InputError(f"{source}: line {line} has no {name}.")
        cases.append(Case(**cells))
    if not cases:
        raise InputError(f"{source} holds no cases.")
    return cases
