"""Transcripts, with the shipped `debate` model."""

import pytest
from samples import INSULT

from fallax import Analyzer
from fallax.analysis.turns import split_turns
from fallax.bundle import SHIPPED

TURNS = [
    ("MODERATOR", "Good evening. Our first topic is the budget. You have two minutes."),
    ("CHALLENGER", f"Thank you. {INSULT}"),
    ("MAYOR", "The budget for next year is four hundred million. About a third goes to schools."),
]
TRANSCRIPT = "\n\n".join(f"{speaker}: {speech}" for speaker, speech in TURNS)


def test_a_finding_names_its_speaker_and_its_place_in_the_argument(server):
    body = {"texts": [TRANSCRIPT], "model": "debate"}
    response = server.request("POST", "/v1/analyze", json=body)
    [finding] = response.json()["results"][0]["findings"]
    assert (finding["quote"], finding["fallacy"]) == (INSULT, "ad_hominem")
    assert TRANSCRIPT[finding["start"] : finding["end"]] == INSULT
    assert list(finding["details"]) == ["speaker", "subcategory", "component", "relation"]
    assert finding["details"]["speaker"] == "CHALLENGER"


def test_the_context_reaches_the_prediction_and_the_name_does_not():
    analyzer = Analyzer("debate")

    def probability(text):
        return max(candidate.probability for candidate in analyzer.read([text])[0].candidates)

    assert probability(TRANSCRIPT) == probability(TRANSCRIPT.replace("CHALLENGER", "MS. SENATOR"))
    assert probability(TRANSCRIPT) != probability(TRANSCRIPT.replace("the budget", "honesty"))


@pytest.mark.parametrize(
    "layout",
    [
        "{name}: {speech}\r\n",
        "\ufeff{name}: {speech}\n",
        "{name}:\n{speech}\n\n",
        "**{name}:** {speech}\n\n",
        "[00:12:03] {name}: {speech}\n",
        "{name} (00:12):\n{speech}\n\n",
        "{name}: (1:02:33)\n{speech}\n",
        "{name} (on video): {speech}\n",
        "{name}: {speech} ",
        "{name}, MEMBER OF THE COUNCIL: {speech}\n",
        "\u200b\u200b{name}:\u200b\u200b {speech}\u2029",
    ],
)
def test_transcripts_as_people_lay_them_out(layout):
    text = "".join(layout.format(name=name, speech=speech) for name, speech in TURNS)
    assert [(t.speaker, text[t.start : t.end].strip()) for t in split_turns(text)] == TURNS


def test_a_word_before_a_colon_is_no_speaker():
    speech = "I say this: no. And I will make one promise tonight to every family in\nOhio: no tax."
    text = f"First Speaker: {speech}\nFIRST SPEAKER: That is all."
    assert [turn.speaker for turn in split_turns(text)] == ["First Speaker"] * 2


def test_long_titles_are_names_and_a_stray_heading_is_not():
    text = "DEPUTY MAYOR ANN B. C. NORTH: We won.\n\nRemember: it was close.\nSOUTH: Yes."
    assert [turn.speaker for turn in split_turns(text)] == ["DEPUTY MAYOR ANN B. C. NORTH", "SOUTH"]


def test_the_bundle_carries_its_licence():
    assert "NonCommercial" in (SHIPPED / "debate/LICENSE").read_text()
