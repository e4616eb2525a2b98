"""Score a `thread` bundle on RumourEval 2019, from its own stances."""

import numpy as np

from fallax.thread_schema import STANCES
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.graph import ThreadGraph
from fallax.threads.schemes import parse_scheme
from fallax.threads.stance import choose_stances
from fallax_exporter.data.example import Split
from fallax_exporter.data.rumours import rumoureval
from fallax_exporter.evaluation.metrics import bootstrap, f1, macro_f1
from fallax_exporter.evaluation.public import Scores
from fallax_exporter.threads.samples import gold_stances, stance_logits
from fallax_exporter.threads.veracity import verdict_rows


def score_threads(analyzer: ThreadAnalyzer, split: Split) -> Scores:
    rumours, manifest = rumoureval(split), analyzer.manifest
    logits = stance_logits(analyzer.stances, rumours)
    stances = [choose_stances(rows, manifest.stance_offsets) for rows in logits]
    rows = [
        (STANCES.index(gold), STANCES.index(said))
        for rumour, predicted in zip(rumours, stances, strict=True)
        for gold, said in zip(gold_stances(rumour.thread), predicted, strict=True)
    ]
    yield "stance macro-F1", bootstrap(rows, macro_f1)
    for number, stance in enumerate(STANCES):
        yield f"  {stance}", bootstrap((np.array(rows) == number).tolist(), f1)
    if split != "test":
        return  # The veracity network has learnt these threads too.
    scheme = parse_scheme(manifest.scheme)
    estimates = [
        analyzer.veracity(rumour.thread, ThreadGraph(predicted, rumour.thread.branches, scheme))
        for rumour, predicted in zip(rumours, stances, strict=True)
    ]
    gold = [rumour.verdict for rumour in rumours]
    yield "veracity macro-F1", bootstrap(verdict_rows(gold, [e.label for e in estimates]), macro_f1)
    pairs = list(zip(gold, estimates, strict=True))
    yield 'answered "unverified"', bootstrap([e.label == "unverified" for e in estimates])
    yield (
        "right when it leans",
        bootstrap([e.label == g for g, e in pairs if e.label != "unverified"]),
    )
    errors = [(e.probability_true - (g == "true")) ** 2 for g, e in pairs if g != "unverified"]
    yield "Brier score, true and false claims", bootstrap(errors)
