"""`fallax data`, `train`, `export` and `evaluate`. Each imports PyTorch only if it needs it."""

import json
import re
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from fallax.errors import InputError
from fallax.schema import SENSITIVITIES, Sensitivity
from fallax_exporter.data import sources
from fallax_exporter.data.example import FALLACIES

if TYPE_CHECKING:
    from fallax_exporter.evaluation.metrics import Score

_PROGRESS_SECONDS = 20

_announce = partial(click.echo, err=True)
_name = click.option("--name", help="What to serve it as.  [default: the source's name]")
_encoding = click.option("--encoding", help="Of the file of rows.  [default: utf-8]")
_data = click.option(
    "--data",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Score it on your own rows, which it was not trained on.",
)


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
@click.argument("source", metavar="FILE|RECIPE")
@click.option("--on", "base", type=click.Choice(["general"]), help="Go on from this model.")
@click.option("--encoder", help="A Hugging Face name or folder.  [default: all-MiniLM-L6-v2]")
@_name
@click.option("--show", is_flag=True, help="Let readers see the rows, as similar cases.")
@_encoding
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="[default: runs/NAME]"
)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto")
def train(
    source: str,
    base: str | None,
    encoder: str | None,
    name: str | None,
    show: bool,
    encoding: str | None,
    out: Path | None,
    device: str,
) -> None:
    """Train on your own rows, or follow a recipe. Run it again to resume.

    FILE is CSV or JSON Lines with the columns text and label. RECIPE is a TOML file, or the name
    of a shipped one such as "general".
    """
    from fallax_exporter.data.naming import model_name
    from fallax_exporter.data.own import is_table, read_own
    from fallax_exporter.training.recipe import Rows, find_recipe, write_recipe

    if is_table(source):
        file = Path(source)
        name = model_name(name, file.stem)
        # Before PyTorch is imported, so that a mistake in the file is reported at once.
        count = len(read_own({source: file}, FALLACIES, encoding).rows)
    elif base or encoder or name or show or encoding:
        raise click.UsageError("Those options are for a file ending in .csv, .tsv or .jsonl.")

    from fallax_exporter.training.defaults import default_recipe
    from fallax_exporter.training.run import Run

    with tempfile.TemporaryDirectory() as scratch:
        if name:
            recipe = default_recipe(file, count, name, base, encoder, Rows(encoding, show))
            write_recipe(path := Path(scratch) / f"{name}.toml", recipe)
        else:
            path = find_recipe(source)
        run = Run.start(path, out or Path("runs") / path.stem)
    for line in run.method.notes():
        _announce(line)
    run.train(device, _ProgressLines)
    click.echo(f"Trained. Next: fallax export {run.folder} BUNDLE")


@click.command()
@click.argument("source", metavar="RUN|MODEL")
@click.argument("bundle", type=click.Path(path_type=Path))
@click.option(
    "--share-weights", is_flag=True, help="To ship a RUN: omit the files that `general` has."
)
@_name
@click.option("--none-label", metavar="CLASS", help="The class that means no fallacy.")
@click.option("--label", "names", metavar="CLASS=NAME", multiple=True, help="Name a class.")
@click.option("--scores", is_flag=True, help="Each output is a score for its own fallacy.")
@_data
@_encoding
def export(
    source: str,
    bundle: Path,
    share_weights: bool,
    name: str | None,
    none_label: str | None,
    names: tuple[str, ...],
    scores: bool,
    data: Path | None,
    encoding: str | None,
) -> None:
    """Quantise, check and calibrate a model, and write it to the new folder BUNDLE.

    RUN is a folder from `fallax train`. MODEL is a fine-tuned Hugging Face sequence classifier,
    as a folder or a name; the options from --name on are for that.
    """
    if (Path(source) / "recipe.toml").is_file():
        if name or none_label or names or scores or data or encoding:
            raise click.UsageError(f"{source} is a run, which has its own name, labels and data.")
        from fallax_exporter.export.assemble import export_bundle
        from fallax_exporter.training.run import Run

        manifest = export_bundle(Run(Path(source)), bundle, _announce, share_weights)
    else:
        if not ((Path(source) / "config.json").is_file() or _may_be_on_hub(source)):
            raise InputError(
                f"{source} is not a training run, nor a folder with a Hugging Face model. "
                "Make a run with `fallax train`."
            )
        if share_weights:
            raise click.UsageError("--share-weights is for a run.")
        if not all("=" in pair for pair in names):
            raise click.UsageError("Write --label as CLASS=NAME, as in 'LABEL_1=Straw man'.")
        from fallax_exporter.export.classes import Meanings
        from fallax_exporter.export.classifier import export_classifier

        meanings = Meanings(none_label, dict(pair.split("=", 1) for pair in names), scores)
        manifest = export_classifier(source, bundle, _announce, meanings, name, data, encoding)
    for measure, score in manifest.scores.items():
        click.echo(f"{measure}: {score}")
    click.echo(f"Exported. Read {bundle / 'report.html'}, then: fallax models install {bundle}")


def _may_be_on_hub(source: str) -> bool:
    """A mistyped path is not sent to the hub as a name."""
    top = Path(source).parts[:1]
    return bool(re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", source)) and not Path(*top).exists()


@click.command()
@click.argument("bundle", default="general")
@_data
@_encoding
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
    data: Path | None,
    encoding: str | None,
    split: Literal["dev", "test"],
    names: tuple[str, ...],
    sensitivities: tuple[Sensitivity, ...],
    without_cases: bool,
    as_json: bool,
) -> None:
    """Score BUNDLE, with 95% intervals. Choose on dev; score test once a model is final."""
    from fallax.analysis.analyzer import Analyzer
    from fallax.bundle import find_bundle, read_any_manifest
    from fallax_exporter.data.own import own_examples
    from fallax_exporter.evaluation import suite
    from fallax_exporter.evaluation.public import Reader, score_own

    if data and (names or split == "test"):
        raise click.UsageError("--data scores your file alone. Leave --set and --split out.")
    if not data and read_any_manifest(find_bundle(bundle)).task == "thread":
        from fallax.threads.analyzer import ThreadAnalyzer
        from fallax_exporter.threads.evaluation import score_threads

        for measure, score in score_threads(ThreadAnalyzer(bundle), split):
            _print_score("", "rumoureval", measure, score, as_json)
        return
    analyzer = Analyzer(bundle)
    if without_cases:
        analyzer.use_cases([])
    examples = own_examples(data, analyzer.info.fallacies, encoding, _announce) if data else []
    for sensitivity in sensitivities:
        reader = Reader(analyzer, sensitivity)
        own = (("own", *row) for row in score_own(reader, examples))
        for name, measure, score in own if data else suite.evaluate(reader, split, names):
            _print_score(sensitivity, name, measure, score, as_json)


def _print_score(sensitivity: str, name: str, measure: str, score: Score, as_json: bool) -> None:
    if as_json:
        row = {"sensitivity": sensitivity, "set": name, "measure": measure}
        click.echo(json.dumps(row | score._asdict()))
    else:
        figures = "{:.3f}  ({:.3f} to {:.3f})".format(*score)
        click.echo(f"{sensitivity:<10}{name:<16}{measure:<36}{figures}")
