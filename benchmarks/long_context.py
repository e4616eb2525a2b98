"""Show that the `debate` recipe trains and serves with a context of about 4,096 tokens.

Two steps teach the model nothing: this times the path, and says nothing of accuracy.
"""

import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from fallax import Analyzer
from fallax_exporter.data import catalog
from fallax_exporter.data.example import Example
from fallax_exporter.export.assemble import export_bundle
from fallax_exporter.methods.debate import DebateMethod
from fallax_exporter.training.items import Item
from fallax_exporter.training.run import Run

CONTEXT = 15_500
RECIPE = """
name = "long"
task = "debate"
seed = 1
speech.context = {context}

[judge]
encoder = "{encoder}"
max_tokens = 4096
batch_tokens = 4096
lora_rank = 8
frozen_layers = 20
epochs = 1
learning_rate = 1e-4
data.debates.labels = {{ ad_hominem = 1, none = 1 }}
"""


class ShortRun(DebateMethod):
    """Trains on whole contexts only, and calibrates on no more than a debate's opening."""

    def pool(self, name: str) -> list[Item]:
        debate = self.examples(name, "train")[-1]
        return [item for item in self.items(debate) if len(item.context) > 0.99 * CONTEXT]

    def vary(self, drawn: list[Item], *_: object) -> list[Item]:
        return drawn

    def development(self) -> list[Example]:
        return [replace(debate, text=debate.text[:900]) for debate in super().development()[:1]]


def main(encoder: str = "answerdotai/ModernBERT-base") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "long.toml").write_text(RECIPE.format(encoder=encoder, context=CONTEXT))
        run = Run.start(folder / "long.toml", folder / "run")
        run.method = ShortRun(run.recipe)
        began = time.process_time()
        run.train(
            "auto", lambda _: lambda step, steps, loss: print(f"Step {step}: loss {loss:.2f}")
        )
        print(f"Trained in {time.process_time() - began:.0f} s of CPU time")
        export_bundle(run, folder / "bundle", print)
        analyzer = Analyzer(folder / "bundle")
        analyzer.warm_up()
        text, context = "My opponent is a fraud.", catalog.load("debates", "dev")[0].text[:30_000]
        [window] = analyzer.windows(text, context)
        tokens = run.trained("judge").batcher.length(
            Item(window.plain, window.context, (), (), True, ())
        )
        began = time.process_time()
        analyzer.check(text, context)
        print(f"Served {tokens} tokens in {time.process_time() - began:.0f} s of CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
