"""How far a correction reaches."""

import pytest
from samples import FALLACIES, PLAIN

from fallax import Analyzer, Case

CEREAL = "The box says the cereal is wholesome, so the cereal is wholesome."
SOCKS = "I wore my green socks on Saturday. We won the match by two goals."


@pytest.fixture(scope="module")
def analyzer():
    analyzer = Analyzer()
    analyzer.correct(
        [
            Case(CEREAL, "equivocation"),
            Case(SOCKS, "false_cause"),
            Case(PLAIN, "red_herring"),
            Case(
                "It is nonsense to say that a tonic cannot harm you because it is natural.", "none"
            ),
        ]
    )
    return analyzer


@pytest.fixture(scope="module")
def uncorrected():
    return Analyzer()


def found(analyzer, text):
    return [(f.fallacy, f.quote) for f in analyzer.check(text, sensitivity="strict").findings]


def test_a_case_recovers_what_the_screen_drops(analyzer):
    text = "On Tuesday evening the council met at the town hall, and it adjourned just after nine."
    [window] = analyzer.windows(text)
    assert analyzer.model.suspicion(window) < analyzer.model.manifest.thresholds.screen
    assert found(analyzer, text) == [("red_herring", text)]


@pytest.mark.parametrize(
    "passage",
    [
        "On Saturday I had my green socks on. We won the game by two goals.",
        "I wore my green socks on Saturday, and we won the match by two goals.",
    ],
)
def test_a_case_of_two_sentences_marks_only_its_passage(analyzer, passage):
    text = f"The pitch was muddy. {passage} The coach drove us home."
    assert found(analyzer, text) == [("false_cause", passage)]


@pytest.mark.parametrize(
    "text",
    [
        "The box says the cereal is wholesome, but the cereal is full of sugar.",
        "The box says the cereal is wholesome. The cereal is not wholesome.",
        "Just because the box says the cereal is wholesome doesn't mean it is.",
        "The box says that the cereal is wholesome and crunchy.",
        "I wore my green socks on Saturday. We did not win the match by two goals.",
        f"{SOCKS} Linking the two is a fallacy.",
    ],
)
def test_a_denial_a_rebuttal_or_a_premise_alone_is_no_paraphrase(analyzer, uncorrected, text):
    assert found(analyzer, text) == found(uncorrected, text)


def test_clearing_a_rebuttal_does_not_clear_what_it_rebuts(analyzer):
    assert analyzer.check(FALLACIES["appeal_to_nature"]).findings
