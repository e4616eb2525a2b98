"""Fallax beside its peers, on the test sets. Run it on an idle machine, with the public data."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import httpx
from peers import onnx_peer, pipeline_peer

from fallax import Analyzer
from fallax.analysis.sentences import split_paragraphs
from fallax.schema import MAX_TEXTS
from fallax_exporter.data import catalog

FALLAX = str(Path(sys.executable).with_name("fallax"))
PIPELINE_SHARE = 10
"""The pipeline is slow, so it reads one sentence in this many."""


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


@contextmanager
def fresh_server() -> Iterator[tuple[Callable[[Sequence[str]], None], int]]:
    """A server with cold caches: a way to send it texts, and its process id."""
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [FALLAX, "serve", "--port", "0"],
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "FALLAX_HOME": home},
        ) as process,
    ):
        assert process.stdout
        url = next(word for word in process.stdout.readline().split() if "://" in word)
        with httpx.Client(base_url=url, timeout=600) as client:

            def send(texts: Sequence[str]) -> None:
                for at in range(0, len(texts), MAX_TEXTS):
                    batch = {"texts": texts[at : at + MAX_TEXTS]}
                    client.post("/v1/analyze", json=batch).raise_for_status()

            try:
                client.get("/health")
                yield send, process.pid
            finally:
                process.terminate()


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def throughput(workloads: dict[str, list[str]]) -> None:
    peer, pipeline = onnx_peer(), pipeline_peer()
    print(
        "| Words a second | Fallax, HTTP | DistilBERT int8 | Ratio | Pipeline | Ratio | Peak MB |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, texts in workloads.items():
        sentences = [t[s.start : s.end] for t in texts for p in split_paragraphs(t) for s in p]
        with fresh_server() as (send, pid):
            ours, memory = words(texts) / seconds(send, texts), peak_megabytes(pid)
        fast = words(texts) / seconds(peer, sentences)
        sample = sentences[::PIPELINE_SHARE]
        slow = words(sample) / seconds(pipeline, sample)
        print(
            f"| {name}, {words(texts):,} words | {ours:,.0f} | {fast:,.0f} | {ours / fast:.1f} "
            f"| {slow:,.0f} | {ours / slow:.1f} | {memory:.0f} |"
        )


def latency(comments: Sequence[str], page: Sequence[str]) -> None:
    messages = list(dict.fromkeys(text for text in comments if len(text) <= 280))
    with fresh_server() as (send, _):
        times = [seconds(send, [message]) for message in messages]
        rows = {
            "Chat message through HTTP, median": statistics.median(times),
            "Chat message through HTTP, 95th percentile": statistics.quantiles(times, n=20)[-1],
            f"Page of {words(page):,} words through HTTP": seconds(send, page),
            "The same page again": seconds(send, page),
        }
    analyzer = Analyzer()
    analyzer.warm_up()
    rows["The same page through the library"] = seconds(analyzer.analyze, page)
    flagged = next(text for text in comments if len(text) > 300 and analyzer.check(text).findings)
    commands = {"a plain paragraph": page[0], "a paragraph with a finding": flagged}
    for name, text in (commands | {"the page": "\n\n".join(page)}).items():
        rows[f"`fallax check` on {name}"] = statistics.median(
            seconds(check, text) for _ in range(3)
        )
    print("\n| Time | ms |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value * 1000:,.0f} |")


def check(text: str) -> None:
    subprocess.run([FALLAX, "check", "-"], input=text.encode(), capture_output=True, check=True)


def main() -> None:
    def texts(*names: str) -> list[str]:
        return [example.text for name in names for example in catalog.load(name, "test")]

    comments = texts("reddit")
    throughput({"Prose": texts("onestop", "wikitext2", "pages"), "Reddit comments": comments})
    latency(comments, texts("onestop")[0].split("\n\n"))


if __name__ == "__main__":
    main()
