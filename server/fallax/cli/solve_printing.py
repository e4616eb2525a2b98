"""What `fallax solve` prints."""

import json
from collections import defaultdict

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fallax.argumentation import Acceptance, Framework, Solution

_NAMES_PER_ROW = 40


def print_json(framework: Framework, solution: Solution) -> None:
    document: dict[str, object] = {
        mode: {
            semantics: [framework.names[argument] for argument in sorted(getattr(answer, mode))]
            for semantics, answer in solution.accepted.items()
        }
        for mode in Acceptance._fields
    }
    if solution.timed_out:
        document["timed_out"] = solution.timed_out
    click.echo(json.dumps(document))


def print_table(framework: Framework, solution: Solution) -> None:
    rows: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for argument, name in enumerate(framework.names):
        verdicts = tuple(_verdict(argument, answer) for answer in solution.accepted.values())
        # Escapes keep a file's control characters away from the terminal.
        rows[verdicts].append(name if name.isprintable() else ascii(name))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("Arguments", overflow="fold")
    for semantics in solution.accepted:
        table.add_column(semantics, no_wrap=True)
    for verdicts, names in rows.items():
        listed = ", ".join(names[:_NAMES_PER_ROW])
        if (hidden := len(names) - _NAMES_PER_ROW) > 0:
            listed += f" and {hidden:,} more (see --json)"
        table.add_row(Text(listed), *verdicts)
    Console().print(table)
    click.echo("\nIn all extensions (sceptical), in some (credulous only), or in none.")
    if any("-" in verdicts for verdicts in rows):
        click.echo("There is no stable extension.")


def _verdict(argument: int, answer: Acceptance) -> str:
    if argument in answer.credulous:
        return "all" if argument in answer.sceptical else "some"
    return "-" if argument in answer.sceptical else "none"
