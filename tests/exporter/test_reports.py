"""The cards and reports of models whose development data is not a list of labelled texts."""

from fallax.analysis.analyzer import Candidate, Reading
from fallax.bundle import SHIPPED, Band, ThreadManifest, read_manifest
from fallax_exporter.data.example import Example, Mark
from fallax_exporter.evaluation.outcomes import outcomes
from fallax_exporter.export.writeup import model_card, report


def test_a_transcript_is_scored_sentence_by_sentence():
    manifest = read_manifest(SHIPPED / "general")
    text = "Good evening to you all. My opponent is a fool. Think of the children."
    insult, plea = text.index("My"), text.index("Think")
    marks = (
        Mark(0, insult, {"component": "claim"}),
        Mark(insult, plea - 1, {"category": "ad_hominem"}),
        Mark(plea, len(text), {"category": "appeal_to_emotion"}),
    )
    found = Candidate(insult, plea - 1, manifest.labels.index("ad_hominem"), 0.99, [], {})
    said = outcomes(manifest, [(Example(text, marks=marks), Reading([found], []))])
    assert [outcome[:2] for outcome in said] == [
        ("none", "none"),
        ("ad_hominem", "ad_hominem"),
        ("appeal_to_emotion", "none"),
    ]


def test_a_thread_model_is_described_from_its_manifest():
    manifest = ThreadManifest(
        name="thread",
        encoders={"stance": "<tiny>"},
        data=[],
        scores={"stance_f1": 0.5},
        checksums={},
        stance_offsets=[0, 0, 0, 0],
        scheme="deny",
        features=[],
        unverified=Band(0.4, 0.6),
    )
    assert "| stance_f1 | 0.5 |" in model_card(manifest, None)
    assert "&lt;tiny&gt;" in report(manifest, None)
