"""An admin's way from a spreadsheet to a bundle. It downloads the encoders the first time."""

import csv
import os
import subprocess
import tempfile
from pathlib import Path

from analysis import FALLAX, seconds

from fallax.schema import NO_FALLACY
from fallax_exporter.data import catalog

LABELS = {(), ("false_analogy",), ("straw_man",), ("equivocation",)}
TRIALS = ((60, ()), (600, ()), (60, ("--on", "general")))


def write_rows(path: Path, count: int) -> None:
    examples = [e for e in catalog.load("contrasts", "train") if e.labels in LABELS]
    sound, fallacious = ([e for e in examples if bool(e.labels) == kind] for kind in (False, True))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("text", "label"))
        for half in (sound, fallacious):
            spread = (half[n * len(half) // (count // 2)] for n in range(count // 2))
            writer.writerows((e.text, *(e.labels or [NO_FALLACY])) for e in spread)


def fallax(home: Path, *arguments: str) -> None:
    environment = {**os.environ, "FALLAX_HOME": str(home)}
    subprocess.run([FALLAX, *arguments], cwd=home, env=environment, capture_output=True, check=True)


def main() -> None:
    print("| Rows | Options | `fallax train`, seconds | `fallax export` |\n|---|---|---|---|")
    for count, options in TRIALS:
        with tempfile.TemporaryDirectory() as scratch:
            write_rows((home := Path(scratch)) / "rows.csv", count)
            train = seconds(fallax, home, "train", "rows.csv", *options)
            export = seconds(fallax, home, "export", "runs/rows", "bundle")
        print(f"| {count} | {' '.join(options)} | {train:.0f} | {export:.0f} |", flush=True)


if __name__ == "__main__":
    main()
