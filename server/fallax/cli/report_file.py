"""The --html option."""

from pathlib import Path

import click

from fallax.cli.terminal import printable
from fallax.errors import InputError

_REPORT_MARK = b'<meta name="generator" content="Fallax">'


def _check_destination(context: object, option: object, path: Path | None) -> Path | None:
    """Taken for a flag, as in `--html *.txt`, the option would overwrite the first text."""
    if path and not path.parent.is_dir():
        raise InputError(f"{path}: there is no such folder to write the report in.")
    if path and path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _REPORT_MARK not in file.read(200):
                raise InputError(
                    f"{path} is not a Fallax report, so it is left as it is. "
                    "Name a new file, as in --html report.html."
                )
    return path


html_option = click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_destination,
    help="Also write a self-contained report to this file.",
)


def save_report(report: str, path: Path) -> None:
    try:
        path.write_text(report, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    click.echo(f"The report is in {printable(str(path))}.", err=True)
