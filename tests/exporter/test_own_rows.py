"""From an admin's spreadsheet to a model in service, with no public data."""

import csv
import json
from pathlib import Path

import httpx
import pytest
from support import running_server, wait_for
from tiny_models import NEW_SUNK_COST, SUNK_COSTS, fallax, save_model

from fallax.bundle import read_cases, read_manifest
from fallax_exporter.training.run import Run

EXPLANATION = "It argues from what is <b>already</b> spent | not from what is left to gain."
SOUND = [
    f"The {n}th report on the stadium is due on Friday, and will list its costs."
    for n in range(5, 10)
]
ROWS = [*((text, "Sunk cost") for text in SUNK_COSTS), *((text, "none") for text in SOUND)]


def write_csv(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("encoder") / "bert", "bert")


@pytest.fixture(scope="module")
def bundle(encoder, tmp_path_factory):
    home = tmp_path_factory.mktemp("admin")
    rows = [(*ROWS[0], EXPLANATION), *ROWS[1:]]
    file = write_csv(home / "Secret Rows.csv", rows, ("Text", "Label", "label_explanation"))
    fallax("train", file, "--encoder", encoder, "--name", "ours", "--out", home / "run", home=home)
    file.unlink()
    fallax("export", home / "run", home / "bundle", home=home)
    return home / "bundle"


@pytest.fixture
def prepare(tmp_path, monkeypatch):
    """Everything that `fallax train` does before its first step."""
    monkeypatch.setattr(Run, "train", lambda *arguments: None)

    def start(file, *options, fails=False):
        return fallax(
            "train", file, *options, "--out", tmp_path / "run", home=tmp_path, fails=fails
        )

    return start


def test_a_new_label_reaches_readers(bundle, tmp_path):
    with running_server(tmp_path) as server:
        fallax("models", "install", bundle, home=tmp_path)
        fallax("models", "activate", "ours", home=tmp_path)
        body = {"texts": [NEW_SUNK_COST, "The bakery opens at seven on weekdays."], "model": "ours"}

        def answer():
            response = httpx.post(f"{server.url}/v1/analyze", json=body, timeout=60)
            return response.is_success and response.json()["results"]

        fallacious, sound = wait_for(answer)
    [finding] = fallacious["findings"]
    assert (finding["fallacy"], finding["name"]) == ("sunk_cost", "Sunk cost")
    assert finding["explanation"] == EXPLANATION and finding["question"]
    assert finding["cases"] == sound["findings"] == []


def test_a_bundle_holds_neither_the_rows_nor_their_whereabouts(bundle, encoder):
    for path in filter(Path.is_file, bundle.rglob("*")):
        content = path.read_bytes()
        for private in ("already sunk", "Secret Rows", bundle.parent, encoder.parent):
            assert str(private).encode() not in content, path


def test_the_card_and_the_report_describe_the_model(bundle):
    assert "README.md" in read_manifest(bundle).checksums
    card = (bundle / "README.md").read_text()
    assert r"| sunk_cost | Sunk cost | It argues from what is \<b\>already\</b\> spent \|" in card
    report = (bundle / "report.html").read_text()
    assert "<tr><th>Right type found</th><td>6 of 6 (100%)</td><td>0 of 6 (0%)</td></tr>" in report
    assert "Confusion matrix" in report and "Calibration" in report


def test_a_bundle_is_scored_on_a_file(bundle, tmp_path):
    rows = [(NEW_SUNK_COST, "SUNK-COST"), ("You would say that, you fool.", "Ad Hominem")]
    file = write_csv(tmp_path / "new.csv", [*rows, ("The bakery opens at seven.", "no fallacy")])
    note, *lines = fallax("evaluate", bundle, "--data", file, "--json", home=tmp_path).splitlines()
    scores = {row["measure"].strip(): row["value"] for row in map(json.loads, lines)}
    assert "lacks these labels" in note and "ad_hominem" in note
    assert (scores["right type found"], scores["sunk_cost F1 (1)"]) == (0.5, 1)


def test_labels_are_read_as_people_type_them(prepare, tmp_path):
    labels = [
        " Ad Hominem",
        "ad-hominem fallacy",
        "Strawman",
        "No Fallacy",
        "NONE ",
        "not a fallacy",
    ]
    labels += ["Hasty generalisation", *["Sunk Cost", "sunk_cost", "sunk-cost fallacy"] * 2]
    printed = prepare(
        write_csv(tmp_path / "a.csv", zip(SUNK_COSTS, labels, strict=False)), "--on", "general"
    )
    assert printed.splitlines()[:5] == [
        "ad_hominem: 2 to train on, 0 held out",
        "hasty_generalization: 1 to train on, 0 held out",
        "none: 3 to train on, 0 held out",
        "straw_man: 1 to train on, 0 held out",
        "sunk_cost (new): 5 to train on, 1 held out",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("Something else.", " "), "line 39 has no label"),
        (("", "none"), "line 39 has no text"),
        (("Something else.", "1"), "line 39 has the label '1'"),
        ((SUNK_COSTS[1].upper(), "none"), "line 39 has the same text as line 3"),
        (("Something else.", "snuk cost"), "(line 39). It needs 5 different texts"),
        (("Something else.", "snuk cost"), "Did you mean 'sunk_cost'?"),
    ],
)
def test_a_bad_row_is_named(prepare, encoder, tmp_path, row, message):
    file = write_csv(tmp_path / "a.csv", [*ROWS, row])
    assert message in prepare(file, "--encoder", encoder, fails=True)
    assert not (tmp_path / "run").exists()


def test_no_row_is_left_out_in_silence(prepare, encoder, tmp_path):
    german = "Wir haben schon so viel Geld in das Stadion gesteckt, dass wir nicht aufhören können."
    long = " ".join(f"Payment {n} is gone for good, so we must press on." for n in range(60))
    rows = [*ROWS, ROWS[0], (german, "none"), (long, "Ad hominem")]
    printed = prepare(write_csv(tmp_path / "a.csv", rows), "--on", "general")
    assert "repeat of an earlier row: line 39" in printed
    assert "not English, which Fallax does not read: line 40" in printed
    assert "each part gets the label: line 41" in printed
    run = Run(tmp_path / "run")
    pool = run.method.pool(run.recipe.data_sets[0])
    assert len({s for item in pool if item.labels == ("ad_hominem",) for s in item.sentences}) == 60


def test_a_row_with_too_many_tokens_is_refused(tmp_path):
    short = save_model(tmp_path / "short", "bert", max_position_embeddings=64)
    file = write_csv(tmp_path / "a.csv", [*ROWS[:32], (" ".join(SOUND), "none")])
    command = ["train", file, "--encoder", short, "--out", tmp_path / "run"]
    assert "at once, on line 34" in fallax(*command, home=tmp_path, fails=True)


def test_a_text_is_on_one_side_of_the_split_and_shown_only_on_request(prepare, tmp_path):
    rows = [(text, label, context) for text, label in ROWS for context in ("", "Why go on?")]
    file = write_csv(tmp_path / "a.csv", rows, ("text", "label", "context"))
    prepare(file, "--on", "general", "--show")
    run = Run(tmp_path / "run")
    train, dev = ({e.text for e in run.method.examples(str(file), s)} for s in ("train", "dev"))
    assert (len(train), len(dev)) == (30, 7) and not train & dev
    shown = {case.text for case in read_cases(run.retrieval)[0] if case.label == "sunk_cost"}
    assert shown == train.intersection(SUNK_COSTS)


def test_exported_cases_train_as_they_are(prepare, tmp_path):
    fallax("cases", "add", "=SUM(A1) is just a formula.", "--label", "none", home=tmp_path)
    fallax("cases", "export", tmp_path / "cases.csv", home=tmp_path)
    assert "add --on general" in prepare(tmp_path / "cases.csv", fails=True)
    fallax("cases", "add", SUNK_COSTS[0], "--label", "red herring", "--show", home=tmp_path)
    fallax("cases", "add", SUNK_COSTS[1], "--label", "red herring", home=tmp_path)
    fallax("cases", "export", tmp_path / "cases.csv", home=tmp_path)
    prepare(tmp_path / "cases.csv", "--on", "general")
    method = Run(tmp_path / "run").method
    texts = [example.text for example in method.examples(str(tmp_path / "cases.csv"), "train")]
    assert texts == ["=SUM(A1) is just a formula.", *SUNK_COSTS[:2]]
    assert [case.text for case in method.cases() if case.text in texts] == SUNK_COSTS[:1]


def test_a_run_does_not_resume_on_other_rows(bundle, encoder):
    home = bundle.parent
    file = write_csv(home / "Secret Rows.csv", ROWS[1:])
    command = ["train", file, "--encoder", encoder, "--name", "ours", "--out", home / "run"]
    assert "a run on other rows" in fallax(*command, home=home, fails=True)
