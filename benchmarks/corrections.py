"""How far an admin's corrections carry, and what else they change. Needs the public data.

The examples are model-written and model-labelled. The matching was tuned on
examples/corrections-tuning.tsv, and is measured on examples/corrections.tsv.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fallax import Analyzer, Case
from fallax.documents.tables import read_rows
from fallax.schema import NO_FALLACY
from fallax_exporter.data import catalog

EXAMPLES = Path(__file__).parent / "examples/corrections.tsv"
CORRECTIONS = 50
COMMENTS_A_SET = 150


def labels(analyzer: Analyzer, texts: Sequence[str]) -> dict[str, set[str]]:
    results = analyzer.analyze(texts)
    return {
        text: {finding.fallacy for finding in result.findings} or {NO_FALLACY}
        for text, result in zip(texts, results, strict=True)
    }


def kind(label: str, said: set[str]) -> str:
    if label == NO_FALLACY:
        return "False alarm"
    return "Miss" if said == {NO_FALLACY} else "Wrong type"


def comments() -> list[str]:
    sets = [catalog.load(name, "dev") for name in ("cocolofa", "reddit")]
    spread = (examples[:: len(examples) // COMMENTS_A_SET][:COMMENTS_A_SET] for examples in sets)
    return [example.text for examples in spread for example in examples]


def main() -> None:
    rows = [row.cells for row in read_rows(EXAMPLES, ["text", "label", "paraphrase"], ["denial"])]
    analyzer, others = Analyzer(), comments()
    before = labels(analyzer, [row["paraphrase"] for row in rows])
    # A paraphrase that the model gets right anyway would show nothing.
    rows = [row for row in rows if before[row["paraphrase"]] != {row["label"]}][:CORRECTIONS]
    before |= labels(analyzer, [row["denial"] for row in rows])
    others_before = analyzer.analyze(others)
    analyzer.correct([Case(row["text"], row["label"]) for row in rows])
    texts = [row[name] for row in rows for name in ("text", "paraphrase", "denial")]
    after, others_after = labels(analyzer, texts), analyzer.analyze(others)

    counts, totals = Counter[str](), Counter[str]()

    def count(name: str, happened: bool) -> None:
        counts[name] += happened
        totals[name] += 1

    for row in rows:
        label, paraphrase = row["label"], row["paraphrase"]
        count("The corrected text has the new label", after[row["text"]] == {label})
        count("Its paraphrase has the new label", after[paraphrase] == {label})
        count(f"{kind(label, before[paraphrase])}, of these", after[paraphrase] == {label})
        if denial := row["denial"]:
            count("The verdict on its denial changed", before[denial] != after[denial])
    for results in zip(others_before, others_after, strict=True):
        old, new = ([(f.start, f.end, f.fallacy) for f in result.findings] for result in results)
        count("The verdict on another comment changed", old != new)
    print("| | Count |\n|---|---|")
    for name, total in totals.items():
        print(f"| {name} | {counts[name]} of {total} |")


if __name__ == "__main__":
    main()
