"""`fallax compare`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from fallax_exporter.comparisons import debate, logic, threads
from fallax_exporter.comparisons.runs import SMALL_ENCODER, Variants
from fallax_exporter.comparisons.table import Row, table_lines
from fallax_exporter.training.recipe import Recipe, find_recipe, read_recipe

_seeds = click.option("--seeds", type=click.IntRange(min=1), default=3, show_default=True)
_recipe = click.option("--recipe", help="A TOML file to vary, in place of the shipped recipe.")
_encoder = click.option("--encoder", default=SMALL_ENCODER, show_default=True)
_out = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="runs/compare",
    show_default=True,
    help="Where runs are kept. Run the command again to resume.",
)


@click.group()
def compare() -> None:
    """Rerun a paper's experiments, and print their table: means ± standard deviations."""


@compare.command("thread")
@_recipe
@_seeds
@click.option("--bundle", default="thread", show_default=True, help="It predicts the stances.")
@click.option("--development-only", is_flag=True, help="Leave the test sets alone.")
def compare_threads(recipe: str | None, seeds: int, bundle: str, development_only: bool) -> None:
    """Veracity macro-F1 by features and scheme, on RumourEval 2019 and PHEME."""
    rows = threads.compare_threads(_read(recipe or "thread"), bundle, seeds, not development_only)
    _print(threads.COLUMNS, rows)


@compare.command("logic")
@_recipe
@_seeds
@_encoder
@_out
@click.option("--with-balancing", is_flag=True, help="Also balance the classes, which is slow.")
def compare_logic(
    recipe: str | None, seeds: int, encoder: str, out: Path, with_balancing: bool
) -> None:
    """Weighted F1 by use of cases. The few-shot baseline runs if FALLAX_LLM_URL is set."""
    variants = Variants(_read(recipe or "logic"), encoder, out / "logic", _show_progress)
    _print(logic.COLUMNS, logic.compare_logic(variants, seeds, with_balancing))


@compare.command("debate")
@_recipe
@_seeds
@_encoder
@_out
def compare_debate(recipe: str | None, seeds: int, encoder: str, out: Path) -> None:
    """Macro-F1 of the six categories by loss, and on the paper's random split."""
    variants = Variants(_read(recipe or "debate"), encoder, out / "debate", _show_progress)
    _print(debate.COLUMNS, debate.compare_debate(variants, seeds))


def _read(recipe: str) -> Recipe:
    return read_recipe(find_recipe(recipe))


def _print(columns: Sequence[str], rows: Iterable[Row]) -> None:
    for line in table_lines(columns, rows):
        click.echo(line)


def _show_progress(step: int, steps: int, loss: float) -> None:
    if step % 100 == 0:
        click.echo(f"step {step}/{steps}", err=True)
