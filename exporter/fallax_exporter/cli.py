"""`fallax data`, `train`, `export` and `evaluate`. Each imports PyTorch only if it needs it."""

import json
import statistics
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from fallax.schema import SENSITIVITIES, Sensitivity
from fallax_exporter.data import sources

if TYPE_CHECKING:
    from fallax_exporter.evaluation.metrics import Score

_PROGRESS_SECONDS = 20


@click.group()
def data() -> None:
    """Fetch the public data sets."""


@data.command()
@click.argument("names", nargs=-1, metavar="[SET]...", type=click.Choice(list(sources.SOURCES)))
def fetch(names: tuple[str, ...]) -> None:
    """Download and check every set, or those named. FALLAX_DATA names a mirror: folder or URL."""
    for name in names or sources.SOURCES:
        source, downloaded = sources.SOURCES[name], sources.fetch(name)
        click.echo(
            f"{name}: {downloaded} of {len(source.files)} files downloaded ({source.licence})"
        )
    click.echo(f"The data is in {sources.data_root()}")


class _ProgressLines:
    """Whole lines, since training runs for an hour and its output often goes to a file."""

    def __init__(self, stage: str) -> None:
        click.echo(f"{stage}: preparing", err=True)
        self._stage = stage
        self._losses: list[float] = []
        self._first: tuple[int, float] | None = None
        self._shown = 0.0

    def __call__(self, step: int, steps: int, loss: float) -> None:
        now = time.monotonic()
        first_step, began = self._first = self._first or (step, now)
        self._losses.append(loss)
        if step == steps or now - self._shown > _PROGRESS_SECONDS:
            line = f"{self._stage}: step {step}/{steps}, loss {statistics.mean(self._losses):.3f}"
            if step > first_step:
                line += (
                    f", {(steps - step) * (now - began) / (step - first_step) / 60:.0f} min left"
                )
            click.echo(line, err=True)
            self._losses, self._shown = [], now


@click.command()
@click.argument("recipe")
@click.option("--out", type=click.Path(path_type=Path), help="[default: runs/RECIPE]")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto")
def train(recipe: str, out: Path | None, device: str) -> None:
    """Train RECIPE, a TOML file or "general". Run it again to resume."""
    from fallax_exporter.training.recipe import find_recipe
    from fallax_exporter.training.run import Run

    path = find_recipe(recipe)
    run = Run.start(path, out or Path("runs") / path.stem)
    run.train(device, _ProgressLines)
    click.echo(f"Trained. Next: fallax export {run.folder} BUNDLE")


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("bundle", type=click.Path(path_type=Path))
@click.option(
    "--share-weights", is_flag=True, help="To ship it: omit the files that `general` has."
)
def export(run: Path, bundle: Path, share_weights: bool) -> None:
    """Quantise, check and calibrate the model in RUN, and write it to the new folder BUNDLE."""
    from fallax_exporter.export.assemble import export_bundle
    from fallax_exporter.training.run import Run

    manifest = export_bundle(Run(run), bundle, partial(click.echo, err=True), share_weights)
    for name, score in manifest.scores.items():
        click.echo(f"{name}: {score}")
    click.echo(f"Exported. Next: fallax evaluate {bundle}")


@click.command()
@click.argument("bundle", default="general")
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@click.option("--set", "names", multiple=True, help="Score only this set.")
@click.option(
    "--sensitivity",
    "sensitivities",
    type=click.Choice(SENSITIVITIES),
    multiple=True,
    default=["balanced"],
    show_default=True,
)
@click.option("--without-cases", is_flag=True, help="Empty the case base first.")
@click.option("--json", "as_json", is_flag=True, help="Print one score a line.")
def evaluate(
    bundle: str,
    split: Literal["dev", "test"],
    names: tuple[str, ...],
    sensitivities: tuple[Sensitivity, ...],
    without_cases: bool,
    as_json: bool,
) -> None:
    """Score BUNDLE, with 95% intervals. Choose on dev; score test once a model is final."""
    from fallax.analysis.analyzer import Analyzer
    from fallax.bundle import find_bundle, read_any_manifest
    from fallax_exporter.evaluation import suite
    from fallax_exporter.evaluation.public import Reader

    if read_any_manifest(find_bundle(bundle)).task == "thread":
        from fallax.threads.analyzer import ThreadAnalyzer
        from fallax_exporter.threads.evaluation import score_threads

        for measure, score in score_threads(ThreadAnalyzer(bundle), split):
            _print_score("", "rumoureval", measure, score, as_json)
        return
    analyzer = Analyzer(bundle)
    if without_cases:
        analyzer.use_cases([])
    for sensitivity in sensitivities:
        for name, measure, score in suite.evaluate(Reader(analyzer, sensitivity), split, names):
            _print_score(sensitivity, name, measure, score, as_json)


def _print_score(sensitivity: str, name: str, measure: str, score: "Score", as_json: bool) -> None:
    if as_json:
        row = {"sensitivity": sensitivity, "set": name, "measure": measure}
        click.echo(json.dumps(row | score._asdict()))
    else:
        figures = "{:.3f}  ({:.3f} to {:.3f})".format(*score)
        click.echo(f"{sensitivity:<10}{name:<16}{measure:<36}{figures}")
