import json
import re
from collections import Counter

import pytest
from support import run_fallax, serving_folder

from fallax.analysis.sentences import plain_form
from fallax.bundle import SHIPPED, read_cases, read_manifest
from fallax_exporter.data import catalog, labelled
from fallax_exporter.data.corpus import BEHAVIOUR, CORPUS, case_base, corpus, read_passages
from fallax_exporter.data.example import FALLACIES
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.data.reviewed import reviewed_passages
from fallax_exporter.evaluation import mafalda
from fallax_exporter.methods.base import Method
from fallax_exporter.training.items import to_items
from fallax_exporter.training.recipe import find_recipe, read_recipe
from fallax_exporter.training.sampling import usable_items


@pytest.fixture
def mirror(public_data, monkeypatch):
    monkeypatch.setenv("FALLAX_DATA", str(public_data))


LABELS = ["none", *(fallacy.id for fallacy in FALLACIES)]


def test_the_corpus_covers_every_type():
    passages = list(corpus("train"))
    assert len({passage.text for passage in passages}) >= 4000
    assert all(bool(p.span) == bool(p.labels) and {*p.labels} < {*LABELS} for p in passages)
    for fallacy in FALLACIES:
        counts = Counter(p.labels for p in read_passages(CORPUS / f"passages/{fallacy.id}.jsonl"))
        assert counts[fallacy.id,] >= 100 and counts[()] >= 70


def test_every_case_has_all_four_representations():
    cases = read_cases(SHIPPED / "general")[0]
    assert len(cases) >= 400 and set(cases) <= set(case_base())
    assert {case.label for case in cases} == set(LABELS)
    assert all(c.counterargument and c.goal and c.explanation and c.structure for c in cases)


def test_the_shipped_model_saw_nothing_non_commercial():
    licences = [credit.licence for credit in read_manifest(SHIPPED / "general").data]
    assert licences and not any("NC" in licence for licence in licences)


def test_training_leaves_out_what_a_test_set_holds(mirror):
    held_out = catalog.held_out_text("fallacies", ["reddit"])
    in_mafalda = HeldOutText(example.text for example in catalog.load("mafalda", "test"))
    assert any(in_mafalda.overlaps(example.text) for example in catalog.load("reddit", "train"))
    items = (item for example in catalog.load("reddit", "train") for item in to_items(example))
    kept = [" ".join(item.sentences) for item in usable_items(items, held_out)]
    assert len(kept) > 2000 and not any(map(in_mafalda.overlaps, kept))
    assert not any(held_out.overlaps(case.text) for case in read_cases(SHIPPED / "general")[0])
    assert all(held_out.overlaps(p.text) for p in read_passages(BEHAVIOUR / "test/types.jsonl"))


def test_a_reviewed_passage_is_trained_on_only_with_its_review(mirror):
    method = Method(read_recipe(find_recipe("general")))
    passages = {plain_form(text): review for review, text in reviewed_passages()}
    clear = {text for text, review in passages.items() if review.span}
    arguable = {text for text, review in passages.items() if review.label != "none"} - clear

    def trained(name):
        return {" ".join(item.sentences): item.labels for item in method.pool(name)}

    assert len(passages) > 5000 and not passages.keys() & trained("reddit_chatter").keys()
    reviewed = trained("reviewed")
    assert len(clear & reviewed.keys()) > 40 and not arguable & reviewed.keys()
    assert all(reviewed[text] for text in clear & reviewed.keys())


def test_the_mafalda_scorer_reproduces_the_published_gpt_score(mirror):
    # The words that the authors' evaluator looks for in a free-text answer.
    cues = {
        **{f"appeal to {cue}": cue for cue in ("anger", "fear", "pity", "ridicule")},
        **{f"appeal to {cue}": cue for cue in ("nature", "tradition")},
        "appeal to positive emotion": "emotion",
        "appeal to worse problems": "worse|problems",
        "appeal to (false) authority": "authority",
        "circular reasoning": "circular",
        "slippery slope": "slippery|slope",
        "straw man": "straw",
        "nothing": r"\b(no|none|not|false|nothing)\b",
    }
    for name in (
        *("causal oversimplification", "equivocation", "false analogy", "false causality"),
        *("false dilemma", "hasty generalization", "fallacy of division", "ad hominem"),
        *("ad populum", "guilt by association", "tu quoque"),
    ):
        cues[name] = name.split()[-1]
    scores = []
    for gold, run in zip(labelled.mafalda_records(), labelled.mafalda_records("gpt*"), strict=True):
        labels = [
            {name for name, cue in cues.items() if re.search(cue, answer.lower())} or {"unknown"}
            for answer in run["prediction"].values()
        ]
        scores.append(mafalda.span_f1(gold, list(run["prediction"]), labels))
    assert sum(scores) / len(scores) == pytest.approx(0.138, abs=0.001)


def test_fetch_downloads_once_and_repairs_damage(public_data, tmp_path):
    with serving_folder(public_data) as url:

        def fetch():
            return run_fallax("data", "fetch", "flicc", home=tmp_path, FALLAX_DATA=url).stdout

        assert "3 of 3" in fetch()
        (tmp_path / "data/flicc/Data/fallacy_val.csv").write_text("damaged")
        assert "1 of 3" in fetch()


def test_fetch_refuses_a_changed_file(tmp_path):
    changed = tmp_path / "mirror/logic/data/edu_all.csv"
    changed.parent.mkdir(parents=True)
    changed.write_text(json.dumps("something else"))
    with serving_folder(tmp_path / "mirror") as url:
        refused = run_fallax("data", "fetch", "logic", home=tmp_path, FALLAX_DATA=url)
    assert "checksum" in refused.stderr and not (tmp_path / "data").exists()
