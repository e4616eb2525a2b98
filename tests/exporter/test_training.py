"""Train, export and evaluate tiny models of the shipped kinds."""

import json
import shutil

import httpx
import pytest
import torch
import transformers
from samples import FALLACY
from support import run_fallax, running_server

from fallax import Analyzer
from fallax.analysis.cases import PARAPHRASE
from fallax.analysis.sentences import plain_form
from fallax.bundle import SHIPPED, read_manifest
from fallax_exporter.data.corpus import case_base
from fallax_exporter.training import loop
from fallax_exporter.training.items import Item
from fallax_exporter.training.run import Run

RECIPE = """
name = "tiny"
seed = 7
retriever = "{folder}/bert"

[screen]
encoder = "{folder}/bert"
epochs = 1
learning_rate = 1e-3
data.corpus = {{ windows = 300 }}

[judge]
encoder = "{folder}/deberta"
layers = 2
vocabulary = 4000
relative_span = 16
lora_rank = 4
frozen_layers = 1
neighbours = 2
epochs = 1
learning_rate = 1e-3
data.corpus = {{ windows = 300, hardest = true }}

[polish]
learning_rate = 1e-4
data.corrections = {{ windows = 40 }}

[calibration]
prose = ["onestop"]
labelled = ["reddit"]
false_alarms = {{ strict = 0.1, balanced = 0.5, eager = 2 }}
screen_share = 0.5
documents = 10
"""
TINY = {"hidden_size": 128, "num_attention_heads": 2, "intermediate_size": 128}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    configs = {
        ("bert", "retriever"): transformers.BertConfig(**TINY, num_hidden_layers=1),
        ("deberta", "judge"): transformers.DebertaV2Config(
            **TINY,
            num_hidden_layers=3,
            vocab_size=40_000,
            relative_attention=True,
            position_buckets=256,
            position_biased_input=False,
            share_att_key=True,
            pos_att_type=["p2c", "c2p"],
        ),
    }
    for (name, part), config in configs.items():
        transformers.AutoModel.from_config(config).save_pretrained(folder / name)
        tokenizer = str(SHIPPED / "general" / part / "tokenizer.json")
        transformers.PreTrainedTokenizerFast(tokenizer_file=tokenizer).save_pretrained(
            folder / name
        )
    (folder / "tiny.toml").write_text(RECIPE.format(folder=folder))
    return folder / "tiny.toml"


@pytest.fixture(scope="module")
def run(recipe):
    done = run_fallax("train", recipe, "--out", recipe.parent / "run", home=recipe.parent)
    assert done.returncode == 0 and "judge: step" in done.stderr, done.stderr
    return recipe.parent / "run"


def test_an_interrupted_run_ends_with_the_same_weights(recipe, run, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    shutil.copytree(run / "retrieval", tmp_path / "retrieval")
    steps = []

    def progress(step, total, loss):
        steps.append(step)
        if len(steps) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Run.start(recipe, tmp_path).train("cpu", lambda stage: progress)
    Run.start(recipe, tmp_path).train("cpu", lambda stage: progress)
    assert steps[:5] == [1, 2, 3, 4, 5]
    for stage in ("screen.pt", "polish.pt"):
        torch.testing.assert_close(torch.load(tmp_path / stage), torch.load(run / stage))


def test_a_text_never_retrieves_itself_in_training(run):
    item = Item((plain_form(case_base()[0].text),), "", (), (), False, ())
    cases = Run(run).trained("judge").batcher.case_inputs([item], training=False)
    assert cases.case_similarities.max() < PARAPHRASE


def test_a_run_is_exported_scored_and_served(run, public_data, tmp_path):
    def fallax(*arguments):
        done = run_fallax(*arguments, home=tmp_path, FALLAX_DATA=str(public_data))
        assert done.returncode == 0, done.stderr
        return done.stdout

    bundle = tmp_path / "bundle"
    fallax("export", run, bundle)
    manifest = read_manifest(bundle)
    assert manifest.scores["judge_drift"] < 0.02 and manifest.scores["screen_drift"] < 0.02
    assert manifest.scores["false_alarms_balanced"] <= 0.5
    assert Analyzer(bundle).check(FALLACY).skipped is None
    scores = fallax("evaluate", bundle, "--set", "logic", "--json").splitlines()
    assert "right type found" in [json.loads(line)["measure"] for line in scores]
    with running_server(tmp_path, "--bundle", bundle) as server:
        body = {"texts": [FALLACY], "model": "tiny"}
        assert httpx.post(f"{server.url}/v1/analyze", json=body).json()["model"]["name"] == "tiny"


def test_a_mistyped_recipe_names_the_field(recipe, tmp_path):
    (tmp_path / "bad.toml").write_text(recipe.read_text().replace("epochs", "epocs"))
    assert "epocs" in run_fallax("train", tmp_path / "bad.toml", home=tmp_path).stderr
