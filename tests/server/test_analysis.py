"""The Python API, with the shipped model."""

import subprocess
import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import DILEMMA, DILEMMA_REWORDED, FALLACIES, FALLACY, GERMAN, PLAIN, RECIPE

import fallax
from fallax import Analyzer, Case, InputError

OPINION = (
    "The mayor's office published its plan on Monday, and it's \"a fair start\", we are told. "
    f"{FALLACY} The vote is in March.\n\n{RECIPE}\n\n{PLAIN} {DILEMMA}"
)


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


def verdicts(result):
    return [(finding.fallacy, finding.confidence) for finding in result.findings]


@pytest.mark.parametrize(("fallacy", "sentence"), FALLACIES.items())
def test_a_fallacy_is_named_and_only_its_sentence_is_marked(analyzer, fallacy, sentence):
    text = f"{PLAIN} {sentence} The minutes will be published on Friday."
    [finding] = analyzer.check(text).findings
    assert (finding.fallacy, finding.quote) == (fallacy, sentence)
    assert text[finding.start : finding.end] == sentence
    assert 0.5 < finding.confidence < 1
    assert finding.explanation and finding.question.endswith("?")
    assert finding.cases and all(c.label == fallacy and c.counterargument for c in finding.cases)


@pytest.mark.parametrize(
    "text",
    [
        RECIPE,
        "We use cookies to improve your experience. Either accept them all or manage your choices.",
        "Rovers led at half-time, but two late headers gave United the points. They go top.",
        "A false dilemma presents two options as the only ones, when others exist.",
        "Beware of anyone who tells you that a remedy must be safe because it is natural.",
        "He says that one early closing will end with a town that cannot read. That is absurd: "
        "nothing links the one to the other.",
    ],
)
def test_ordinary_text_and_talk_about_fallacies_get_no_finding(analyzer, text):
    assert analyzer.check(text).findings == []


def test_a_fallacy_after_five_thousand_words_is_found(analyzer):
    text = f"{PLAIN} {RECIPE}\n\n" * 115 + FALLACY
    assert len(text.split()) > 5000
    assert [finding.quote for finding in analyzer.check(text).findings] == [FALLACY]


def test_a_fallacy_at_the_end_of_an_endless_sentence_is_found(analyzer):
    clauses = "".join(f"item {n} on the agenda was read out and noted, " for n in range(70))
    text = f"{clauses}and {FALLACY.lower()}"
    findings = analyzer.check(text).findings
    assert {finding.fallacy for finding in findings} == {"slippery_slope"}
    assert findings[-1].end == len(text)
    assert all(finding.end > len(clauses) and len(finding.quote) <= 200 for finding in findings)


def test_a_missing_space_does_not_widen_the_highlight(analyzer):
    [finding] = analyzer.check(f"{PLAIN}{FALLACY}{RECIPE}").findings
    assert finding.quote == FALLACY


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("'", "’").replace('"a', "“a").replace('"', "”"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n\n".join(textwrap.fill(part, 60) for part in text.split("\n\n")),
        lambda text: "\n\n".join(textwrap.fill(part, 35) for part in text.split("\n\n")),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("libr", "li\u00adbr").replace("stad", "sta\u00add"),
        lambda text: text.replace(". ", ".  "),
        str.lower,
        str.upper,
    ],
)
def test_typography_changes_nothing(analyzer, retype):
    expected = verdicts(analyzer.check(OPINION))
    assert len(expected) == 2
    assert verdicts(analyzer.check(retype(OPINION))) == expected


def test_findings_do_not_depend_on_the_rest_of_the_batch(analyzer):
    together = Analyzer().analyze([RECIPE * 9, FALLACY, "", GERMAN, OPINION, FALLACY])
    assert together[1] == together[5] == analyzer.check(FALLACY)
    assert together[4] == analyzer.check(OPINION)


def test_context_is_never_highlighted(analyzer):
    assert analyzer.check(PLAIN, context=FALLACY).findings == []


def test_another_language_is_skipped_and_said_to_be(analyzer):
    assert analyzer.check(GERMAN).skipped == "not_english"
    text = f"{OPINION}\n\n{GERMAN}"
    mixed = analyzer.check(text)
    assert mixed.skipped is None and len(mixed.findings) == 2
    assert [text[span.start : span.end] for span in mixed.skipped_spans] == [GERMAN]


def test_a_stricter_sensitivity_only_removes_findings(analyzer):
    text = "\n\n".join(f"{PLAIN} {sentence}" for sentence in FALLACIES.values())
    strict, balanced, eager = (
        analyzer.check(text, sensitivity=name).findings for name in ("strict", "balanced", "eager")
    )
    assert eager and all(f in balanced for f in strict) and all(f in eager for f in balanced)


@settings(max_examples=60)
@given(st.text(max_size=80), st.text(max_size=80))
def test_offsets_hold_whatever_surrounds_a_fallacy(analyzer, before, after):
    text = f"{before} {FALLACY} {after}"
    position = 0
    for finding in analyzer.check(text, context=after).findings:
        assert position <= finding.start and text[finding.start : finding.end] == finding.quote
        position = finding.end


@pytest.mark.parametrize("junk", ["x" * 3000, "!?" * 1500, "[SEP] </s> " * 80, "\ufdfa" * 300])
def test_a_fallacy_after_junk_is_found(analyzer, junk):
    findings = analyzer.check(f"{junk}\n\n{PLAIN} {FALLACY}").findings
    assert FALLACY in [finding.quote for finding in findings]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no text"),
        (([" \n"],), "no text"),
        (("one text",), "list of strings"),
        ((["a"], ["b", "c"]), "1 texts but 2 contexts"),
        ((["\ud83d"],), "surrogate"),
        ((["a"], None, "loud"), "sensitivity"),
    ],
)
def test_bad_input_is_refused(analyzer, arguments, message):
    with pytest.raises(InputError, match=message):
        analyzer.analyze(*arguments)


def test_a_case_corrects_the_verdict_on_its_paraphrase():
    analyzer = Analyzer()
    shipped = analyzer.cases
    assert analyzer.check(DILEMMA_REWORDED).findings
    analyzer.use_cases([*shipped, Case(DILEMMA, "none")])
    assert analyzer.check(DILEMMA_REWORDED).findings == []
    assert analyzer.check(FALLACY).findings
    analyzer.use_cases([*shipped, Case(DILEMMA, "straw_man")])
    assert [finding.fallacy for finding in analyzer.check(DILEMMA_REWORDED).findings] == [
        "straw_man"
    ]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_small_case_base_gives_fewer_cases(count):
    analyzer = Analyzer()
    analyzer.use_cases([case for case in analyzer.cases if case.label == "slippery_slope"][:count])
    [finding] = analyzer.check(FALLACY).findings
    assert len(finding.cases) == count


def test_the_loaded_index_agrees_with_brute_force(analyzer):
    index = analyzer.model.cases
    for query in index.vectors[::10, 1]:
        exact = (-index.vectors[:, 0] @ query).argsort()[:5]
        assert {case.number for case in index.nearest(query, 5)} == set(exact)


def test_the_runtime_imports_no_torch():
    script = (
        f"import sys, fallax, fallax.web.app; fallax.Analyzer().check({FALLACY!r}); "
        "assert not {'torch', 'transformers', 'fallax_exporter'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_every_public_name_exists():
    assert all(hasattr(fallax, name) for name in fallax.__all__)
