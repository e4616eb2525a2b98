"""The Python API for threads."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part, choose_device, open_session
from fallax.analysis.tokens import Floats
from fallax.analysis.verdicts import calibrated
from fallax.schema import ModelInfo, Result, Sensitivity
from fallax.settings import Settings
from fallax.thread_schema import CAVEAT, Attack, PostReading, Standing, ThreadResult, Veracity
from fallax.threads.features import graph_inputs
from fallax.threads.graph import ThreadGraph
from fallax.threads.schemes import parse_scheme
from fallax.threads.stance import StanceModel, choose_stances
from fallax.threads.summary import summarise
from fallax.threads.tree import CLAIM, Thread, is_deleted
from fallax.threads.wording import text_vectors

# More than any model reads of it. Whole, a long claim would be read again for every reply.
_PARENT_READ = 2_000


class ThreadAnalyzer:
    """Reads threads with one bundle. Create it once; threads may share it."""

    def __init__(self, model: str | Path = "thread", device: str | None = None) -> None:
        folder = bundle.find_bundle(model)
        self.manifest = manifest = bundle.read_thread_manifest(folder)
        device = choose_device(device or Settings.load().device, bundle.GPU_PROBE)
        self.info = ModelInfo(manifest.name, manifest.version, device)

        def part(name: str) -> Part:
            return bundle.open_part(folder, manifest, name, device)

        self.stances = StanceModel(part("stance"))
        self._texts = Encoder(part("text")) if "text" in manifest.encoders else None
        self._veracity = open_session(part("veracity"), "network.onnx")

    def analyze(
        self,
        thread: Thread,
        fallacies: Analyzer,
        scheme: str | None = None,
        sensitivity: Sensitivity = "balanced",
        progress: Callable[[int], None] | None = None,
    ) -> ThreadResult:
        """`scheme` shapes the graph that is shown. Veracity always uses the bundle's own.

        `progress` is told how many more characters have been read. Each is read twice.
        """
        own = parse_scheme(self.manifest.scheme)
        shown = own if scheme is None else parse_scheme(scheme)
        texts = ["" if is_deleted(post) else post.text for post in thread.posts]
        contexts = [None, *(texts[parent][-_PARENT_READ:] for parent in thread.parents[1:])]
        results = fallacies.analyze(texts, contexts, sensitivity, progress)
        logits = self.stances.logits(thread, progress)
        predicted = choose_stances(logits, self.manifest.stance_offsets)
        was_read = [bool(text) and not r.skipped for text, r in zip(texts, results, strict=True)]
        stances = [
            stance if read else post.stance
            for post, stance, read in zip(thread.posts, predicted, was_read, strict=True)
        ]
        notes = list(thread.notes)
        if foreign := sum(bool(text) and not s for text, s in zip(texts, stances, strict=True)):
            notes.append(f"Posts that are not in English count as comments: {foreign}.")
        graphs = {rules: ThreadGraph(stances, thread.branches, rules) for rules in {own, shown}}
        readable = was_read[CLAIM] and any(stances[1:])
        # With no claim to read, or nothing said of it, an estimate would rest on nothing.
        veracity = self.veracity(thread, graphs[own]) if readable else Veracity("unverified", 0.5)
        posts = [_reading(thread, graphs[shown], n, result) for n, result in enumerate(results)]
        finder = fallacies.info
        return ThreadResult(
            summary=summarise(posts, veracity),
            caveat=CAVEAT,
            veracity=veracity,
            contested_by=[post.id for post in posts[1:] if post.stance == "deny"],
            posts=posts,
            scheme=",".join(shown),
            attacks=[
                Attack(*([posts[n].id for n in side] for side in group))
                for group in graphs[shown].attacks
            ],
            partial=thread.partial,
            notes=notes,
            models=[self.info, ModelInfo(finder.name, finder.version, finder.device)],
        )

    def veracity(self, thread: Thread, graph: ThreadGraph) -> Veracity:
        texts: Floats = text_vectors(thread, self._texts.embed if self._texts else None)
        inputs = graph_inputs(graph, self.manifest.features, texts)._asdict()
        wanted = {entry.name: inputs[entry.name] for entry in self._veracity.get_inputs()}
        logit = float(np.ravel(self._veracity.run(None, wanted))[0])
        probability = calibrated(logit, self.manifest.calibration)
        return Veracity(self.manifest.unverified.verdict(probability), round(probability, 3))


def _reading(thread: Thread, graph: ThreadGraph, position: int, result: Result) -> PostReading:
    post = thread.posts[position]
    credulous: list[str] = [s for s, a in graph.accepted.items() if position in a.credulous]
    sceptical: list[str] = [s for s, a in graph.accepted.items() if position in a.sceptical]
    possible: Standing = "contested" if "preferred" in credulous else "defeated"
    return PostReading(
        id=post.id,
        parent=post.parent,
        text=post.text,
        author=post.author,
        stance=graph.stances[position],
        stance_given=post.stance is not None,
        standing="stands" if "preferred" in sceptical else possible,
        credulous=credulous,
        sceptical=sceptical,
        strength=round(float(graph.strengths[position]), 4),
        findings=result.findings,
        skipped="deleted" if is_deleted(post) else result.skipped,
    )
