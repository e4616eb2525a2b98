"""Thread jobs through HTTP, and acceptance on large threads. Run it on an idle machine."""

import itertools
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

import httpx
import msgspec
import psutil

from fallax.thread_schema import STANCES, Post
from fallax.threads.graph import ThreadGraph
from fallax.threads.schemes import parse_scheme
from fallax.threads.tree import build_thread
from fallax_exporter.data.rumours import pheme

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
# The tests have no annotations, and this keeps them out of the type check.
support = import_module("support")

SCHEMES = (
    "deny,rebut,undermine",
    "deny,rebut,undermine,neutral-support",
    "deny,rebut,undermine,neutral-loop",
    "deny,rebut,undermine,branch",
    "deny,defend,rebut,undermine,branch",
)
# The stances' shares of RumourEval's training posts.
SHARES = (67, 18, 7, 8)


def made_up(texts: Iterator[str], size: int, chain: bool, stances: bool) -> list[Post]:
    """Half of the replies answer the claim, unless each answers the one before."""
    rng = random.Random(size)
    parents = [n - 1 if chain else rng.randrange(n) * rng.randrange(2) for n in range(1, size)]
    return [
        Post(
            str(n), parent, next(texts), stance=rng.choices(STANCES, SHARES)[0] if stances else None
        )
        for n, parent in enumerate([None, *map(str, parents)])
    ]


def run_job(client: httpx.Client, posts: Sequence[Post]) -> float:
    began = time.perf_counter()
    receipt = client.post("/v1/threads", json={"posts": msgspec.to_builtins(posts)})
    path = f"/v1/jobs/{receipt.raise_for_status().json()['id']}"
    while (job := client.get(path).json())["status"] != "done":
        if job["status"] == "failed":
            raise RuntimeError(job["error"])
        time.sleep(0.05)
    return time.perf_counter() - began


def jobs() -> None:
    threads = [rumour.thread.posts for rumour in pheme()]
    real = [posts[:50] for posts in threads if len(posts) >= 50][:8]
    texts = (post.text for posts in threads if len(posts) < 50 for post in posts)
    print("| Thread job | Seconds | Worker's memory, MB |\n|---|--:|--:|")
    with (
        tempfile.TemporaryDirectory() as home,
        support.running_server(Path(home)) as server,
        httpx.Client(base_url=server.url, timeout=60) as client,
    ):

        def report(name: str, *seconds: float) -> None:
            children = psutil.Process(server.process.pid).children(recursive=True)
            memory = max(child.memory_info().rss for child in children) / 1e6
            print(
                f"| {name} | {', '.join(f'{s:.2f}' for s in seconds)} | {memory:.0f} |", flush=True
            )

        report("50 real posts, the worker's first job", run_job(client, real[0]))
        times = [run_job(client, posts) for posts in real[1:]]
        report("50 real posts: median and worst of 7", statistics.median(times), max(times))
        for size, chain in ((500, False), (50, True), (500, True)):
            seconds = run_job(client, made_up(texts, size, chain, stances=False))
            report(f"{size} posts{' in one chain' * chain}", seconds)


def acceptance() -> None:
    print("\n| Scheme | Posts | Classes | Seconds for all ten vectors |\n|---|--:|--:|--:|")
    for scheme, size in itertools.product(SCHEMES, (500, 5_000, 10_000)):
        thread = build_thread(made_up(itertools.repeat("text"), size, False, stances=True))
        stances = [post.stance or "comment" for post in thread.posts]
        began = time.perf_counter()
        graph = ThreadGraph(stances, thread.branches, parse_scheme(scheme))
        assert len(graph.accepted) == 5
        seconds = time.perf_counter() - began
        classes = graph.classes.classes.max() + 1
        print(f"| `{scheme}` | {size:,} | {classes:,} | {seconds:.3f} |", flush=True)


if __name__ == "__main__":
    jobs()
    acceptance()
