"""Finish a `thread` bundle. The veracity network trains in seconds, on the exported stances."""

from pathlib import Path
from typing import Any

from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.bundle import ThreadManifest
from fallax.threads.stance import StanceModel, choose_stances
from fallax_exporter.data.rumours import rumoureval
from fallax_exporter.export.graphs import export_encoder, export_module
from fallax_exporter.threads.network import join_graphs
from fallax_exporter.threads.samples import best_offsets, gold_stances, make_sample, stance_logits
from fallax_exporter.threads.veracity import train_estimator
from fallax_exporter.training.encoders import load_pretrained
from fallax_exporter.training.recipe import Recipe

_AXES = {"sources": "attacks", "targets": "attacks"}


def add_veracity(recipe: Recipe, folder: Path, **common: Any) -> ThreadManifest:
    """`common` holds the fields that every manifest has."""
    settings, embed = recipe.veracity, None
    if settings.text_width:
        export_encoder(*load_pretrained(recipe.retriever), folder / "text")
        common["encoders"] |= {"text": recipe.retriever}
        embed = Encoder(Part(folder / "text")).embed
    training = rumoureval("train")[: settings.threads]
    development = rumoureval("dev")[: settings.threads]
    logits = stance_logits(StanceModel(Part(folder / "stance")), development)
    stance_f1, offsets = best_offsets(logits, development)
    # The stance model has learnt the training threads, so their gold stances stand in for its own.
    stances = [gold_stances(rumour.thread) for rumour in training]
    stances += [choose_stances(rows, offsets) for rows in logits]
    pairs = zip([*training, *development], stances, strict=True)
    samples = [make_sample(rumour, said, settings, embed) for rumour, said in pairs]
    estimator = train_estimator(samples, settings, recipe.seed)
    example = max((sample.graph for sample in samples), key=lambda graph: len(graph.sources))
    inputs = dict(zip(example._fields, join_graphs([example]), strict=True))
    axes = {name: {0: _AXES.get(name, "posts")} for name in inputs}
    (folder / "veracity").mkdir()
    export_module(estimator.network, inputs, axes, folder / "veracity/network.onnx")
    scores = {"stance_f1": stance_f1, "cross_validated_veracity_f1": estimator.cross_validated_f1}
    common["scores"] |= {name: round(score, 4) for name, score in scores.items()}
    return ThreadManifest(
        **common,
        stance_offsets=offsets,
        scheme=settings.scheme,
        features=list(settings.features),
        calibration=estimator.calibration,
        unverified=estimator.band,
    )
