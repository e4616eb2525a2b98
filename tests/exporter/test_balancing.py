from collections import Counter

import pytest

from fallax.errors import InputError
from fallax_exporter.data.balancing import balance
from fallax_exporter.data.example import Example
from fallax_exporter.data.rewording.edits import Edit, MeaningCheck, Pretrained
from fallax_exporter.data.rewording.translation import t5_routes

COMMON = [Example(f"Filler number {n}.", ("common",)) for n in range(5)]
RARE = [
    Example("Either we buy a huge house or our children will never be happy.", ("rare",)),
    Example("All my friends love this movie, so it is not a terrible story.", ("rare", "other")),
]
SMALL = t5_routes(back="google/flan-t5-small", languages=["French"])


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FALLAX_HOME", str(tmp_path_factory.mktemp("home")))
        yield


def test_synonyms_fill_the_small_label_and_leave_the_logic_alone():
    new = balance(COMMON + RARE, "synonyms", 1)
    assert len({example.text for example in new} - {example.text for example in RARE}) == 3
    sources = {example.labels: example.text.split() for example in RARE}
    assert sorted(Counter(example.labels for example in new).values()) == [1, 2]
    for example in new:
        pairs = zip(sources[example.labels], example.text.split(), strict=True)
        changed = {old: word for old, word in pairs if old != word}
        assert not {"Either", "or", "never", "All", "so", "not"} & set(changed)
        assert not {"small", "tiny", "hate", "wonderful", "great"} & set(changed.values())


def test_a_seed_repeats_and_other_seeds_need_no_model(monkeypatch):
    first = balance(COMMON + RARE, "synonyms", 1)
    monkeypatch.delattr(Pretrained, "model")
    assert balance(COMMON + RARE, "synonyms", 1) == first
    assert balance(COMMON + RARE, "synonyms", 2) != first


def test_only_the_span_is_reworded_and_it_still_fits():
    before, after = "It was a big day. ", " That was the big idea."
    span = (len(before), len(before + RARE[0].text))
    example = Example(before + RARE[0].text + after, ("rare",), span, context="Earlier.")
    [new] = balance([*COMMON[:2], example], "synonyms", 1)
    assert new.text != example.text
    assert (new.text[: new.span[0]], new.text[new.span[1] :]) == (before, after)
    assert new.context == "Earlier."


def test_back_translation_gives_english_in_other_words():
    texts = [
        "Most people like this restaurant, so it must be the best one.",
        "The government should help students because education is very important.",
        "We must choose between the economy and the environment.",
        "I think that the new law is a very bad idea.",
    ]
    rare = [Example(text, ("rare",)) for text in texts]
    [new] = balance(COMMON + rare, "back-translation", 1, routes=SMALL)
    assert new.labels == ("rare",) and new.text not in texts
    assert max(len(set(new.text.split()) & set(text.split())) for text in texts) >= 5


def test_opposites_and_lost_negations_are_refused():
    text = "The mayor is not honest and her plan is terrible."
    place = text.index("terrible"), len(text) - 1
    edits = [
        Edit(*place, "awful"),
        Edit(*place, "wonderful"),
        Edit(0, len(text), "The mayor is honest and her plan is terrible."),
    ]
    assert MeaningCheck("cross-encoder/nli-deberta-v3-xsmall").keep([text], [edits]) == [edits[:1]]


def test_a_text_that_cannot_be_reworded_is_repeated_with_a_warning(caplog):
    sound = Example("No.")
    assert balance([*COMMON, sound], "back-translation", 1, routes=SMALL) == [sound] * 4
    assert "none: 0 new examples are reworded, 4 repeat" in caplog.text


def test_balanced_examples_get_nothing():
    assert balance(COMMON, "synonyms", 1) == balance([], "back-translation", 1) == []


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InputError, match="Could not load the model"):
        balance(COMMON + RARE, "synonyms", 1, masked_model=str(tmp_path))
