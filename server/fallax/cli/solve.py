import math
from pathlib import Path
from typing import BinaryIO

import click

from fallax import argumentation
from fallax.argumentation import SEMANTICS, Framework, Semantics
from fallax.cli.solve_printing import print_json, print_table
from fallax.errors import InputError, TooLargeError

_MAX_BYTES = 100_000_000
_TIMED_OUT_STATUS = 3


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--semantics",
    "-s",
    multiple=True,
    type=click.Choice(SEMANTICS),
    help="Solve only this one. May be repeated.  [default: all five]",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    default=120.0,
    show_default=True,
    type=click.FloatRange(0, min_open=True),
    help="For all semantics together; `inf` for none.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def solve(
    file: BinaryIO, semantics: tuple[Semantics, ...], time_limit: float, as_json: bool
) -> None:
    """Say exactly which arguments of an argumentation framework are accepted.

    FILE is in ICCMA's .af, .apx or .tgf format, or - for standard input. A semantics that is not
    finished within the time limit gets no answer, and the exit status is then 3.
    """
    if math.isnan(time_limit):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="'--time-limit'")
    framework = _read(file)
    solution = argumentation.solve(framework, semantics or SEMANTICS, time_limit=time_limit)
    if as_json:
        print_json(framework, solution)
    elif solution.accepted:
        print_table(framework, solution)
    if solution.timed_out:
        click.echo(
            f"The time limit of {time_limit:g} s passed with no answer for: "
            f"{', '.join(solution.timed_out)}. Raise --time-limit, or ask for fewer --semantics.",
            err=True,
        )
        raise SystemExit(_TIMED_OUT_STATUS)


def _read(file: BinaryIO) -> Framework:
    content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise TooLargeError(f"The file is over the limit of {_MAX_BYTES // 1_000_000} MB.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    return argumentation.read_framework(text, Path(file.name).suffix)
