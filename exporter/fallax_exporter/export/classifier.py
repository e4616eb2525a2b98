"""Make a bundle of a Hugging Face sequence classifier that is already fine-tuned."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.special import logsumexp
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification, PretrainedConfig, PreTrainedModel

from fallax import bundle
from fallax.analysis.classifiers import SequenceClassifier
from fallax.analysis.sessions import Part
from fallax.analysis.tokens import Floats, tokenize
from fallax.analysis.windows import split_windows
from fallax.bundle import BaseManifest, DataCredit, Manifest
from fallax.errors import InputError
from fallax.schema import NO_FALLACY
from fallax_exporter.data import catalog
from fallax_exporter.data.corpus import CORPUS, read_passages
from fallax_exporter.data.example import Example
from fallax_exporter.data.naming import model_name, public_name
from fallax_exporter.data.own import own_examples
from fallax_exporter.evaluation.outcomes import Readings, outcomes
from fallax_exporter.export.agreement import check_agreement
from fallax_exporter.export.calibrate import calibrate
from fallax_exporter.export.classes import Classes, Meanings, read_classes
from fallax_exporter.export.draft import UNCALIBRATED, Announce, document, drafting, seal
from fallax_exporter.export.graphs import export_sequence_classifier
from fallax_exporter.export.retrieval import borrow_retrieval, shipped_cases, shipped_retriever
from fallax_exporter.training.defaults import default_calibration
from fallax_exporter.training.encoders import load_tokenizer, loading, longest_input, read_config

_SENTENCES = 60
_EXAMPLES = 100
# A model with no "none" class gets one, which outweighs the rest on this share of clean sentences.
_QUIET_SHARE = 0.95
_MOST_FLAGGED = 0.1
_FEWEST_FOUND = 0.1


def export_classifier(
    source: str,
    target: Path,
    announce: Announce,
    meanings: Meanings,
    name: str | None = None,
    data: Path | None = None,
    encoding: str | None = None,
) -> BaseManifest:
    """`data` holds labelled rows that the model was not trained on."""
    encoder, config = public_name(source), read_config(source)
    name = model_name(name, encoder.rpartition("/")[2])
    classes = read_classes(config, meanings)
    labelled = own_examples(data, classes.fallacies, encoding, announce) if data else []
    everyday = _sample(list(read_passages(CORPUS / "passages/everyday.jsonl")))
    labelled = [*(labelled or _check_fallacies(classes)), *everyday]
    settings = default_calibration([])
    prose = catalog.development(settings.prose, settings.documents)
    with drafting(target) as folder:
        announce("Exporting the classifier, and checking it against PyTorch")
        scores = _export_judge(source, config, classes, meanings, labelled, folder / "judge")
        labels = {NO_FALLACY, *classes.outputs}
        borrow_retrieval(folder, [case for case in shipped_cases() if case.label in labels])
        manifest = Manifest(
            name=name,
            encoders={"judge": encoder, "retriever": shipped_retriever()},
            data=[DataCredit(encoder, "Trained outside Fallax; see its own card", "its own")],
            scores=scores,
            checksums={},
            fallacies=classes.fallacies,
            judge_form="sequence",
            neighbours=0,
            max_tokens=longest_input(config),
            thresholds=UNCALIBRATED,
        )
        seal(folder, manifest)
        announce("Setting thresholds on development data")
        readings = calibrate(folder, settings, prose, labelled)
        _refuse_useless(bundle.read_manifest(folder), readings, len(everyday), classes)
        document(
            folder,
            readings,
            ["own" if data else "install_checks", "corpus", *settings.prose],
            announce,
        )
    return bundle.read_manifest(target)


def _sample(examples: Sequence[Example], count: int = _EXAMPLES) -> list[Example]:
    return random.Random(0).sample(examples, min(count, len(examples)))


def _check_fallacies(classes: Classes) -> list[Example]:
    """Of the model's own types, if there are any. Not the corpus: `general` has learnt that."""
    fallacious = [example for example in catalog.load("install_checks", "dev") if example.labels]
    return _sample([e for e in fallacious if e.labels[0] in classes.outputs] or fallacious)


def _export_judge(
    source: str,
    config: PretrainedConfig,
    classes: Classes,
    meanings: Meanings,
    labelled: Sequence[Example],
    folder: Path,
) -> dict[str, float]:
    model, tokenizer = _load(source, config), load_tokenizer(source)
    tokenizer.encode_special_tokens = True
    order, offsets = classes.order(), np.zeros(len(classes.fallacies) + 1, np.float32)
    if not classes.has_none:
        clean = _logits(model, tokenizer, _sentences(catalog.load("ordinary", "dev")))
        level = np.quantile(logsumexp(clean, axis=1), _QUIET_SHARE)
        # Below zero, a label's own score says that it is absent.
        offsets[0] = max(level, 0) if meanings.scores else level
    sentences = _sentences(_sample(labelled, _SENTENCES))[:_SENTENCES]
    expected = _logits(model, tokenizer, sentences) @ order + offsets
    export_sequence_classifier(model, tokenizer, order, offsets, folder)

    def exported(part: Part) -> Iterator[Floats]:
        classifier = SequenceClassifier(part._replace(max_tokens=longest_input(config)))
        return (classifier.logits(sentence)[None] for sentence in sentences)

    return check_agreement(folder, list(expected[:, None]), exported, len(offsets))


def _load(source: str, config: PretrainedConfig) -> PreTrainedModel:
    with loading(source):
        model, loaded = AutoModelForSequenceClassification.from_pretrained(
            source,
            config=config,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if missing := loaded["missing_keys"]:
        raise InputError(f"{source} lacks the weights {min(missing)}, so it is not fine-tuned.")
    frozen: PreTrainedModel = model.requires_grad_(False)
    return frozen


def _sentences(examples: Sequence[Example]) -> list[str]:
    return [s for e in examples for window in split_windows(e.text) for s in window.plain]


def _logits(model: PreTrainedModel, tokenizer: Tokenizer, sentences: Sequence[str]) -> Floats:
    inputs = (tokenize(tokenizer, [s]).ids[None, : longest_input(model.config)] for s in sentences)
    return np.concatenate([model(input_ids=torch.from_numpy(ids)).logits.numpy() for ids in inputs])


def _refuse_useless(manifest: Manifest, read: Readings, everyday: int, classes: Classes) -> None:
    """The last `everyday` labelled examples are ordinary messages, which set no threshold."""
    said = list(outcomes(manifest, read.labelled))
    flagged = sum(outcome.said != NO_FALLACY for outcome in said[-everyday:])
    found = [outcome.said != NO_FALLACY for outcome in said if outcome.gold != NO_FALLACY]
    cause = "The model" if classes.has_none else 'The model has no "none" class, and it'
    advice = (
        "If one of its classes means that there is no fallacy, name it with --none-label. "
        "Otherwise train a model with `fallax train FILE`, which adds sound text."
    )
    if flagged > _MOST_FLAGGED * everyday:
        raise InputError(
            f"{cause} still flags {flagged} of {everyday} everyday messages after calibration "
            f"against clean text. {advice}"
        )
    if not classes.has_none and sum(found) <= _FEWEST_FOUND * len(found):
        raise InputError(
            f"{cause} cannot tell fallacies from ordinary text: once quiet on clean prose, it "
            f"finds {sum(found)} of {len(found)}. To try it on examples of your own, give --data "
            f"FILE. {advice}"
        )
