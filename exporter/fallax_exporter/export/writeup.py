"""A bundle's model card and its report. They hold figures, and never the text behind them."""

import re
from collections.abc import Iterable, Sequence

from fallax.bundle import BaseManifest, Manifest
from fallax.pages import render
from fallax_exporter.export.figures import Figures

CARD = "README.md"
REPORT = "report.html"

_MARKDOWN = re.compile(r"[\\`*\[\]<>|]")


def report(manifest: BaseManifest, figures: Figures | None) -> str:
    return render("export.html", package=__package__, manifest=manifest, figures=figures)


def model_card(manifest: BaseManifest, figures: Figures | None) -> str:
    if isinstance(manifest, Manifest):
        purpose = "finds possible fallacies in English text"
    else:
        purpose = "reads the stances in an English thread, and estimates whether its claim is true"
    sections = [
        f"# {manifest.name}",
        f"A Fallax model that {purpose}. It can be wrong. Use it to prompt a reader's own "
        "judgement, and not to moderate, grade or rank people.",
        "To serve it: `fallax models install FOLDER --activate`.",
    ]
    if manifest.licence:
        sections.append(f"**Licence of the weights: {_plain(manifest.licence)}.** See LICENSE.")
    if isinstance(manifest, Manifest):
        labels = ((f.id, f.name, f.explanation) for f in manifest.fallacies)
        sections += ["## Labels", _table(("Id", "Name", "Explanation"), labels)]
    sections += [
        "## Made from",
        _table(("Part", "Encoder"), manifest.encoders.items()),
        _table(("Data", "Credit", "Terms"), ((d.name, d.credit, d.licence) for d in manifest.data)),
        "## Scores",
        "These come from the development data on which the thresholds were set, so expect less "
        "on other text. The GPU graph (fp16) was checked on a CPU.",
    ]
    if figures:
        header = ("Sensitivity", "Fallacies found", "Right type", "Sound text flagged")
        sections.append(f"Development data: {figures.sets}.")
        sections.append(_table(header, ((name, *t[:3]) for name, t in figures.totals.items())))
    sections.append(_table(("Measure", "Value"), manifest.scores.items()))
    sections.append(
        "Agreement is the share of sentences that get the same label as in PyTorch, and drift the "
        "mean change in probability. False alarms are findings per 1,000 words of ordinary prose."
    )
    return "\n\n".join(sections) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(_plain, line))} |" for line in lines)


def _plain(cell: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(str(cell).split()))
