"""Export Hugging Face sequence classifiers that were fine-tuned elsewhere."""

import json

import pytest
import torch
from tiny_models import NEW_SUNK_COST, SUNK_COSTS, fallax, save_model
from transformers import AutoModelForSequenceClassification

from fallax import Analyzer

SOUND = "The bakery opens at seven on weekdays."


def classifier(folder, labels, adjust=None, **settings):
    names = {"id2label": dict(enumerate(labels)), "label2id": {n: i for i, n in enumerate(labels)}}
    auto = AutoModelForSequenceClassification
    return save_model(folder / "model", "distilbert", auto, adjust, **names, **settings)


def taught(fallacious, sound):
    """Wire the model to give one set of logits if it sees the word "sunk", and else the other."""

    @torch.no_grad()
    def adjust(model, tokenizer):
        for name, weight in model.named_parameters():
            if "norm" not in name.lower():
                weight.zero_()
        attention = model.distilbert.transformer.layer[0].attention
        for layer in (attention.v_lin, attention.out_lin, model.pre_classifier):
            torch.nn.init.eye_(layer.weight)
        word = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids("sunk")]
        # Normalised, this is 8 and -8.
        word[:2] = torch.tensor([1, -1])
        model.classifier.bias[:] = torch.tensor(sound)
        model.classifier.weight[:, 0] = (torch.tensor(fallacious) - torch.tensor(sound)) / 8

    return adjust


def export(model, *options, fails=False):
    home = model.parent
    printed = fallax("export", model, home / "bundle", *options, home=home, fails=fails)
    assert (home / "bundle").exists() != fails
    return printed


def found(bundle):
    results = Analyzer(bundle).analyze([NEW_SUNK_COST, SOUND])
    return [[finding.name for finding in result.findings] for result in results]


def test_a_classifier_is_installed_with_its_none_class_first(tmp_path):
    model = classifier(
        tmp_path, ["LABEL_0", "Strawman", "LABEL_2"], taught([3, -3, -3], [-3, -3, 3])
    )
    export(model, "--label", "LABEL_0=Sunk cost", "--none-label", "2", "--name", "theirs")
    assert found(tmp_path / "bundle") == [["Sunk cost"], []]
    assert "is active" in fallax(
        "models", "install", tmp_path / "bundle", "--activate", home=tmp_path
    )


def test_a_model_with_no_none_class_is_calibrated_against_clean_text(tmp_path):
    model = classifier(tmp_path, ["Ad hominem", "sunk cost"], taught([-3, 4], [1, -3]))
    rows = "".join(f"{text}\tsunk cost\n" for text in SUNK_COSTS)
    (tmp_path / "rows.tsv").write_text(f"text\tlabel\n{rows}")
    export(model, "--data", tmp_path / "rows.tsv")
    assert found(tmp_path / "bundle") == [["Sunk cost"], []]


def test_a_single_score_is_exported_once_it_is_explained(tmp_path):
    model = classifier(tmp_path, ["LABEL_0"], taught([4], [-4]))
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": SUNK_COSTS[0], "label": "sunk cost"}))
    export(model, "--scores", "--label", "0=Sunk cost", "--data", tmp_path / "rows.jsonl")
    assert found(tmp_path / "bundle") == [["Sunk cost"], []]


def test_a_model_that_cannot_tell_clean_text_apart_is_refused(tmp_path):
    printed = export(classifier(tmp_path, ["ad hominem", "straw man"]), fails=True)
    assert 'no "none" class' in printed and "--none-label" in printed


@pytest.mark.parametrize(
    ("labels", "settings", "options", "message"),
    [
        (["LABEL_0", "LABEL_1"], {}, [], "--label 'LABEL_0="),
        (["a", "b"], {"problem_type": "multi_label_classification"}, [], "--scores"),
        (["LABEL_0"], {}, [], "regression"),
        (["LABEL_0"], {}, ["--scores"], "--label 'LABEL_0="),
        (["fine", "insult"], {}, ["--none-label", "ok"], "It has: fine, insult"),
        (["neutral", "no fallacy", "insult"], {}, [], "both mean 'none'"),
    ],
)
def test_outputs_of_unknown_meaning_are_refused(tmp_path, labels, settings, options, message):
    assert message in export(classifier(tmp_path, labels, **settings), *options, fails=True)


def test_only_a_fine_tuned_model_in_safetensors_is_read(tmp_path):
    assert "not a fine-tuned" in export(save_model(tmp_path / "plain", "bert"), fails=True)
    assert "not a training run" in export(tmp_path / "mistyped", fails=True)
    model = classifier(tmp_path, ["none", "insult"])
    weights = AutoModelForSequenceClassification.from_pretrained(model).state_dict()
    torch.save(weights, model / "pytorch_model.bin")
    (model / "model.safetensors").unlink()
    assert "safetensors" in export(model, fails=True)
