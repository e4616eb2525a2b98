"""The three papers' recipes, on tiny models: trained, exported, scored and compared."""

import itertools
import json
import re

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from samples import FALLACY, PLAIN
from tiny_models import fallax, save_model

from fallax import Analyzer
from fallax.bundle import read_manifest, read_thread_manifest
from fallax.thread_schema import Post
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.features import graph_inputs
from fallax.threads.graph import ThreadGraph
from fallax.threads.tree import build_thread
from fallax_exporter.comparisons import debate, logic, threads
from fallax_exporter.comparisons.runs import Variants
from fallax_exporter.data import catalog, rumours
from fallax_exporter.data.overlap import words_of
from fallax_exporter.evaluation.outcomes import snippets
from fallax_exporter.methods.debate import DebateMethod
from fallax_exporter.threads.network import GraphNetwork, join_graphs
from fallax_exporter.training.recipe import Veracity, read_recipe

COMMON = """
name = "tiny"
seed = 1
task = "{task}"
retriever = "{folder}/bert"
judge.encoder = "{folder}/{encoder}"
judge.epochs = 1
judge.learning_rate = 1e-3
"""
RECIPES = {
    "thread": """
judge.data.rumoureval.labels = { comment = 20, support = 20, deny = 20, query = 20 }
veracity = { pooling = "max", steps = 3, folds = 2, threads = 12 }
""",
    "debate": """
licence = "CC BY-NC-SA 4.0"
judge.max_tokens = 4096
judge.data.debates.labels = { none = 3, ad_hominem = 3 }
speech.context = 2500
""",
    "logic": """
judge.neighbours = 2
judge.data.logic13.windows = 60
cases.share = 0.05
calibration.prose = ["onestop"]
calibration.labelled = ["logic13"]
calibration.false_alarms = { strict = 0.1, balanced = 0.5, eager = 2 }
calibration.documents = 3
""",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    for kind in ("bert", "modernbert"):
        save_model(folder / kind, kind)
    for task, recipe in RECIPES.items():
        encoder = "modernbert" if task == "debate" else "bert"
        common = COMMON.format(task=task, folder=folder, encoder=encoder)
        (folder / f"{task}.toml").write_text(common + recipe)
    return folder


@pytest.fixture(autouse=True)
def mirror(public_data, monkeypatch):
    monkeypatch.setenv("FALLAX_DATA", str(public_data))


@pytest.fixture
def run(folder, public_data):
    return lambda *arguments: fallax(*arguments, home=folder, FALLAX_DATA=str(public_data))


@pytest.fixture
def build(folder, run):
    def build(task):
        run("train", folder / f"{task}.toml", "--out", folder / f"{task}-run")
        run("export", folder / f"{task}-run", folder / task)
        return folder / task

    return build


def measures(output):
    return {row["measure"]: row["value"] for row in map(json.loads, output.splitlines())}


def test_the_thread_recipe(build, run, folder):
    bundle = build("thread")
    assert read_thread_manifest(bundle).scores["stance_drift"] < 0.02
    thread = build_thread([Post("1", None, PLAIN), Post("2", "1", FALLACY)])
    assert 0 < ThreadAnalyzer(bundle).analyze(thread, Analyzer()).veracity.probability_true < 1
    assert 0 < measures(run("evaluate", bundle, "--json"))["stance macro-F1"] < 1
    rows = threads.compare_threads(read_recipe(folder / "thread.toml"), str(bundle), 1, True)
    name, cells = next(rows)
    assert name == "Stance counts" and [len(cell) for cell in cells] == [1, 1, 1]


def test_the_debate_recipe_reads_a_long_context(build, monkeypatch):
    # A whole debate, with this much context for each window, takes a minute to calibrate on.
    first = catalog.load("debates", "dev")[0]
    opening = replace(first, text=first.text[: min(m.end for m in snippets(first)) + 500])
    monkeypatch.setattr(DebateMethod, "development", lambda _: [opening])
    analyzer = Analyzer(bundle := build("debate"))
    assert read_manifest(bundle).licence == "CC BY-NC-SA 4.0"

    def probabilities(opening):
        *_, window = analyzer.windows(f"A: {opening} {'a, b. ' * 350}\nB: {FALLACY}")
        return analyzer.model.judge(window).probabilities

    # The opening lies 1,400 tokens before the sentence that is judged.
    assert not np.array_equal(probabilities("Taxes rose."), probabilities("Crime fell."))


def test_the_logic_recipe(build, run):
    manifest = read_manifest(bundle := build("logic"))
    assert (manifest.judge_form, len(manifest.fallacies)) == ("joined", 13)
    assert manifest.scores["judge_drift"] < 0.02
    assert 0 < measures(run("evaluate", bundle, "--json"))["weighted F1"] < 1
    assert not Analyzer(bundle).check(PLAIN).findings


def test_the_comparisons_begin_with_their_baselines(folder):
    def variants(task):
        recipe = read_recipe(folder / f"{task}.toml")
        return Variants(recipe, str(folder / "bert"), folder / "compare" / task, lambda *_: None)

    rows = dict(itertools.islice(logic.compare_logic(variants("logic"), 1, False), 4))
    assert list(rows) == ["Frequency", "No cases", "Cases", "Cases as counterargument"]
    _, (_, [by_debate], [at_random]) = next(debate.compare_debate(variants("debate"), 1))
    assert by_debate < 0.3 and at_random > 0.6


def test_messages_between_classes_equal_the_normalised_adjacency_matrix():
    stances = ["support", "deny", "support", "deny", "comment", "support"]
    graph = ThreadGraph(stances, [0, 1, 1, 3, 3, 1], ("deny", "rebut", "undermine", "branch"))
    inputs = graph_inputs(graph, ["acceptance"], np.zeros((6, 0), np.float32))
    adjacency = torch.eye(6)
    for attacker, target in (p for group in graph.attacks for p in itertools.product(*group)):
        adjacency[target, attacker] = 1
    adjacency /= (adjacency.sum(1, keepdim=True) * adjacency.sum(0)).sqrt()
    network = GraphNetwork(Veracity(), 11, torch.zeros(0, 0)).eval()
    hidden = features = torch.from_numpy(inputs.features)
    for block in network.blocks:
        hidden = torch.cat([(adjacency @ block(hidden)).relu(), features], 1)
    expected = network.output(hidden.mean(0)).expand(2)
    assert len(network.blocks) == 6
    torch.testing.assert_close(network(*join_graphs([inputs, inputs])), expected)


def test_the_sets_have_their_published_sizes():
    sizes = [
        (len(threads), sum(len(rumour.thread.posts) for rumour in threads))
        for threads in (rumours.rumoureval("train"), rumours.rumoureval("test"), rumours.pheme())
    ]
    assert sizes == [(327, 5217), (81, 1827), (2402, 32925)]


def test_no_debate_snippet_is_counted_twice():
    for example in catalog.load("debates", "test"):
        said = [words_of(example.text[mark.start : mark.end]) for mark in snippets(example)]
        assert said and len(said) == len(set(said))


def test_no_enrichment_names_its_label():
    for example in catalog.load("logic13", "test"):
        label = example.labels[0].replace("_", " ")
        assert not re.search(label, " ".join(example.enrichments.values()), re.I)
