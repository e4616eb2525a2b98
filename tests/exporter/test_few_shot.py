from language_model import KEY, language_model

from fallax.settings import Settings
from fallax_exporter.data.example import Example
from fallax_exporter.evaluation.few_shot import few_shot_labels

LABELS = ["ad_hominem", "intentional", "false_cause", "false_cause_and_effect"]
EXAMPLES = [Example(f"Example {n} of {label}.", (label,)) for label in LABELS for n in range(9)]
ANSWERS = {
    "**Ad Hominem**": "ad_hominem",
    "It is false_cause, not ad hominem.": "false_cause",
    "False cause and effect": "false_cause_and_effect",
    "An unintentional slip.": None,
    "": None,
}


def test_answers_become_labels_from_one_example_of_each_class(tmp_path):
    with language_model() as model:
        model.reply = lambda request: request.argument
        settings = Settings(home=tmp_path, llm_url=model.url, llm_model="stand-in", llm_key=KEY)
        for _ in range(2):
            assert few_shot_labels(EXAMPLES, [*ANSWERS], LABELS, settings) == [*ANSWERS.values()]
    # The second run picks the same examples, and so asks again only where it got no answer.
    assert len(model.requests) == len(ANSWERS) + 1
    *shots, question = (message["content"] for message in model.requests[0].body["messages"])
    assert "ad hominem, intentional, false cause, false cause and effect" in question
    for label, example, answer in zip(LABELS, shots[::2], shots[1::2], strict=True):
        assert example.endswith(f"of {label}.") and answer == label.replace("_", " ")
