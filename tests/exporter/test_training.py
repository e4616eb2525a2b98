"""Train, export and evaluate tiny models of the shipped kinds."""

import json
import random
import re
import shutil
from pathlib import Path

import onnx
import pytest
import torch
from msgspec.structs import replace
from samples import FALLACY
from support import run_fallax
from tiny_models import CONFIGS, SUNK_COSTS, fallax, save_model

from fallax import Analyzer
from fallax.analysis.cases import PARAPHRASE
from fallax.analysis.encoder import Encoder
from fallax.analysis.sentences import plain_form
from fallax.analysis.sessions import Part
from fallax.analysis.windows import split_windows
from fallax.bundle import read_manifest, write_manifest
from fallax_exporter.data.corpus import case_base
from fallax_exporter.export.graphs import export_encoder
from fallax_exporter.training import loop
from fallax_exporter.training.augment import disturb
from fallax_exporter.training.encoders import load_encoder
from fallax_exporter.training.groups import swap_groups
from fallax_exporter.training.items import Item
from fallax_exporter.training.recipe import Stage
from fallax_exporter.training.restore import adapter_weights
from fallax_exporter.training.run import Run

RECIPE = """
name = "tiny"
seed = 7
retriever = "{folder}/bert"

[screen]
encoder = "{folder}/bert"
epochs = 1
learning_rate = 1e-3
data.corpus = {{ windows = 150 }}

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
data.corpus = {{ windows = 150, hardest = true }}

[polish]
learning_rate = 1e-4
swap_groups = 0.5
consistency = 1.0
data.corrections = {{ windows = 40 }}

[distil]
learning_rate = 1e-4
data.contrasts = {{ windows = 40, taught = true }}

[calibration]
prose = ["onestop"]
labelled = ["reddit"]
false_alarms = {{ strict = 0.1, balanced = 0.5, eager = 2 }}
screen_share = 0.5
screen_weight = 0.25
documents = 3
"""


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for kind in ("bert", "deberta"):
        save_model(folder / kind, kind)
    (folder / "tiny.toml").write_text(RECIPE.format(folder=folder))
    return folder / "tiny.toml"


@pytest.fixture(scope="module")
def run(recipe):
    # Only a CPU gives the same weights every time.
    options = ("--out", recipe.parent / "run", "--device", "cpu")
    done = run_fallax("train", recipe, *options, home=recipe.parent)
    assert done.returncode == 0 and "judge: step" in done.stderr, done.stderr
    assert "Warning" not in done.stderr
    return recipe.parent / "run"


@pytest.fixture(scope="module")
def bundle(run, public_data):
    fallax("export", run, run.parent / "bundle", home=run.parent, FALLAX_DATA=str(public_data))
    return run.parent / "bundle"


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
    for stage in ("distil.pt", "polish.pt"):
        torch.testing.assert_close(torch.load(tmp_path / stage), torch.load(run / stage))


def test_a_new_polish_teaches_the_screen_again_and_keeps_the_long_training(recipe, run, tmp_path):
    shutil.copytree(run, tmp_path / "run")
    (tmp_path / "new.toml").write_text(recipe.read_text().replace("groups = 0.5", "groups = 1.0"))
    stages = []
    Run.start(tmp_path / "new.toml", tmp_path / "run").train("cpu", stages.append)
    assert stages == ["polish", "distil"]


def test_groups_are_swapped_alike_in_a_window_and_its_context():
    item = Item(
        ("the democrats say he lied.", "so they have the right."), "he did", (), (), True, ()
    )
    swapped = swap_groups(item, random.Random(0))
    assert swapped.sentences == ("the republicans say she lied.", "so they have the right.")
    assert swapped.context == "she did"


def test_a_disturbed_copy_keeps_its_fallacy_and_its_cases():
    item = Item(("he opened the meeting.", "he is a fool, so no."), "", ("x",), (1,), True, ())
    copies = [disturb(item, ["it rained."], random.Random(seed)) for seed in range(30)]
    assert {len(copy.sentences) for copy in copies} == {2, 3, 4}
    for copy in copies:
        [suspect] = copy.suspects
        assert len(copy.originals) == len(copy.sentences)
        assert copy.originals[suspect] == item.sentences[1] != copy.sentences[suspect]


def test_a_text_never_retrieves_itself_in_training(run):
    item = Item((plain_form(case_base()[0].text),), "", (), (), False, ())
    cases = Run(run).trained("judge").batcher.case_inputs([item], training=False)
    assert cases.case_similarities.max() < PARAPHRASE


def test_a_run_is_exported_and_scored(bundle, public_data, tmp_path):
    scores = read_manifest(bundle).scores
    assert all(scores[f"{part}_drift"] < 0.02 for part in ("judge", "judge_fp16", "screen"))
    assert scores["false_alarms_balanced"] <= 0.5
    assert Analyzer(bundle).check(FALLACY).skipped is None
    command = ["evaluate", bundle, "--set", "logic", "--json"]
    lines = fallax(*command, home=tmp_path, FALLAX_DATA=str(public_data)).splitlines()
    assert "right type found" in [json.loads(line)["measure"] for line in lines]


def test_the_screen_has_the_recipes_part_in_a_judgement(run, bundle, tmp_path):
    unblended = shutil.copytree(bundle, tmp_path / "unblended")
    write_manifest(unblended, replace(read_manifest(bundle), screen_weight=0))
    [window] = split_windows(FALLACY)
    served, judge = (
        torch.from_numpy(Analyzer(folder).model.judge(window).probabilities)
        for folder in (bundle, unblended)
    )
    network, _, batcher = Run(run).trained("distil")
    screen = batcher.logits(network, [Item(window.plain, "", (), (), False, ())]).detach()
    expected = (0.25 * screen + 0.75 * judge.log()).softmax(-1).minimum(2 * judge)
    torch.testing.assert_close(served[:, 1:], expected[:, 1:], rtol=0.03, atol=0)
    assert not torch.allclose(served, judge, rtol=0.03)


def test_a_bundle_names_no_path_of_this_machine(bundle):
    for path in filter(Path.is_file, bundle.rglob("*")):
        content = path.read_bytes()
        assert str(bundle.parent).encode() not in content and b"site-packages" not in content


def test_training_on_top_starts_from_the_bundles_weights(recipe, run, bundle, tmp_path):
    rows = "".join(json.dumps({"text": t, "label": "Sunk cost"}) + "\n" for t in SUNK_COSTS)
    (tmp_path / "rows.jsonl").write_text(rows)
    stages = (
        recipe.read_text().partition("[polish]")[0].replace("1e-3", "0\nhead_learning_rate = 0")
    )
    stages = re.sub(r"data.corpus = .*", 'data."rows.jsonl" = {}', stages)
    (tmp_path / "more.toml").write_text(f'base = "{bundle}"\n{stages}')
    fallax("train", tmp_path / "more.toml", "--out", tmp_path / "more", home=tmp_path)

    before, after = Run(run), Run(tmp_path / "more")
    assert after.method.labels == [*before.method.labels, "sunk_cost"]
    for was, now, slack in (("distil", "screen", 0.02), ("polish", "judge", 1e-5)):
        old, new = (torch.load(r.folder / f"{s}.pt") for r, s in ((before, was), (after, now)))
        assert old.keys() == new.keys()
        for name, weight in old.items():
            # The screen's matrices come back from seven bits.
            error = (new[name][: len(weight)] - weight).abs().max()
            assert error <= slack * weight.abs().max(), name


@pytest.mark.parametrize("kind", CONFIGS)
def test_each_kind_of_encoder_is_adapted_and_exported(kind, tmp_path):
    stage = Stage(str(save_model(tmp_path / kind, kind)), {}, 1, 1e-3, lora_rank=2)
    encoder, tokenizer = load_encoder(stage)
    trained = {name: p for name, p in encoder.named_parameters() if p.requires_grad}
    assert len(trained) >= 8 * encoder.config.num_hidden_layers
    for parameter in trained.values():
        parameter.data.normal_(std=0.05)
    export_encoder(encoder.eval(), tokenizer, tmp_path / "part")
    assert adapter_weights(tmp_path / "part").keys() == trained.keys()

    text = " ".join(SUNK_COSTS[:4])
    with torch.no_grad():
        hidden = encoder(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].numpy()
    on_cpu = Encoder(Part(tmp_path / "part")).joined_vectors([text])
    graph = (tmp_path / "part/encoder.cuda.onnx").replace(tmp_path / "part/encoder.cpu.onnx")
    in_fp16 = Encoder(Part(tmp_path / "part")).joined_vectors([text])
    assert abs(on_cpu - hidden).mean() < 0.02 and abs(in_fp16 - hidden).mean() < 0.02

    nodes = onnx.load(graph, load_external_data=False).graph.node
    casts = (node for node in nodes if node.op_type == "Cast")
    halves = {c.output[0] for c in casts if c.attribute[0].i == onnx.TensorProto.FLOAT16}
    readers = [node.op_type for node in nodes if halves.intersection(node.input)]
    assert set(readers) == {"MatMul"} and len(readers) == len(trained) / 2


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [("epochs", "epocs", "epocs"), ("hardest", "taught", "`taught` belongs in [distil]")],
)
def test_a_mistaken_recipe_names_the_field(recipe, tmp_path, right, wrong, message):
    (tmp_path / "bad.toml").write_text(recipe.read_text().replace(right, wrong))
    assert message in fallax("train", tmp_path / "bad.toml", home=tmp_path, fails=True)
