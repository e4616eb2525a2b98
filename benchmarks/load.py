"""A server of its own under load, on loopback. Run it on an idle machine, with the public data."""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec
import numpy as np
import psutil

from fallax import bundle
from fallax.schema import MAX_CHARACTERS, MAX_TEXTS
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore, Role
from fallax_exporter.data import catalog

CLIENTS = 64
PAGE = 4_000
"""The usual size of a text, in characters."""
PAGE_SHARE = 0.1
SWAP_SECONDS = 15
PERIODS = 5
ROUNDS = 8


class Server(NamedTuple):
    url: str
    keys: KeyStore
    process: psutil.Process

    def client(self, role: Role = "reader") -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.keys.create('load', role)}"}
        return httpx.Client(base_url=f"{self.url}/v1", headers=headers, timeout=600)

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)

    def measure(self, client: httpx.Client, **body: object) -> tuple[float, float]:
        """The seconds that one request takes, and the most memory seen meanwhile."""
        with ThreadPoolExecutor(1) as pool:
            answer, sizes = pool.submit(client.post, "/analyze", json=body), [self.megabytes()]
            while wait([answer], 0.02).not_done:
                sizes.append(self.megabytes())
        return answer.result().raise_for_status().elapsed.total_seconds(), max(sizes)


class Answer(NamedTuple):
    status: str
    seconds: float
    is_page: bool


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


@contextmanager
def fresh_server() -> Iterator[Server]:
    command = [str(Path(sys.executable).with_name("fallax")), "serve", "--port", "0", "--no-worker"]
    # Settings from the shell could name a database that is in use.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("FALLAX_")}
    with tempfile.TemporaryDirectory() as home:
        keys = KeyStore(open_database(Settings(Path(home))))
        environment = {**plain, "FALLAX_HOME": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            try:
                assert process.stdout
                url = next(word for word in process.stdout.readline().split() if b"://" in word)
                yield Server(url.decode(), keys, psutil.Process(process.pid))
            finally:
                process.terminate()


def install_twin(admin: httpx.Client) -> None:
    """Another version of `general`, with the same weights."""
    folder = bundle.SHIPPED / "general"
    manifest = bundle.read_manifest(folder)
    thresholds = msgspec.structs.replace(
        manifest.thresholds, screen=manifest.thresholds.screen * 0.99
    )
    twin = msgspec.structs.replace(manifest, thresholds=thresholds)
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(bundle.MANIFEST, msgspec.json.encode(twin))
            for name in manifest.checksums:
                archive.write(folder / name, name)
        file.seek(0)
        admin.post("/admin/models?force=true", content=file).raise_for_status()


def swap_models(admin: httpx.Client, stop: threading.Event, every: float) -> Counter[int]:
    statuses, steps = Counter[int](), cycle([("activate", {"force": True}), ("rollback", None)])
    while not stop.wait(every):
        step, body = next(steps)
        statuses[admin.post(f"/admin/models/general/{step}", json=body).status_code] += 1
    return statuses


def crowd(minutes: float, messages: Sequence[str], prose: str) -> None:
    """Each client has a key, and sends a new message or page as soon as its last is answered."""
    stop, numbers, answers = threading.Event(), count(), list[Answer]()

    def read(client: httpx.Client, chance: random.Random) -> None:
        with client:
            while not stop.is_set():
                is_page, at = chance.random() < PAGE_SHARE, chance.randrange(len(prose) - PAGE)
                text = prose[at : at + PAGE] if is_page else chance.choice(messages)
                body, began = {"texts": [f"{next(numbers)}. {text}"]}, time.perf_counter()
                try:
                    status = str(client.post("/analyze", json=body).status_code)
                except httpx.TransportError as error:
                    status = type(error).__name__
                answers.append(Answer(status, time.perf_counter() - began, is_page))

    times = ("Message, ms: median, 95th percentile", "Page, likewise")
    table(f"{CLIENTS} clients, to second", "Statuses", *times, "MB: least, most")
    with fresh_server() as server, server.client("admin") as admin:
        install_twin(admin)
        clients = [server.client() for _ in range(CLIENTS)]
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            swaps = pool.submit(swap_models, admin, stop, min(SWAP_SECONDS, minutes * 15))
            readers = [pool.submit(read, c, random.Random(n)) for n, c in enumerate(clients)]
            try:
                report_periods(server, answers, minutes * 60 / PERIODS)
            finally:
                stop.set()
        for reader in readers:
            reader.result()
    print(f"\nAll statuses: {tally(answers)}. Model swaps by status: {dict(swaps.result())}.")


def report_periods(server: Server, answers: Sequence[Answer], length: float) -> None:
    began, seen = time.monotonic(), 0
    for period in range(1, PERIODS + 1):
        sizes = [server.megabytes()]
        while time.monotonic() < began + period * length:
            time.sleep(0.25)
            sizes.append(server.megabytes())
        new = answers[seen:]
        seen += len(new)
        message, page = (latency([a for a in new if a.is_page == kind]) for kind in (False, True))
        memory = f"{min(sizes):.0f}, {max(sizes):.0f}"
        row(round(period * length), tally(new), message, page, memory)


def tally(answers: Sequence[Answer]) -> str:
    statuses = Counter(answer.status for answer in answers)
    return ", ".join(f"{number:,} × {status}" for status, number in sorted(statuses.items()))


def latency(answers: Sequence[Answer]) -> str:
    times = [1000 * answer.seconds for answer in answers]
    return "{:,.0f}, {:,.0f}".format(*np.percentile(times, [50, 95])) if times else ""


def largest(prose: str) -> None:
    """After the first round, an eighth of the texts are new each time and the rest are cached."""
    size = MAX_CHARACTERS // MAX_TEXTS
    book = prose * (MAX_CHARACTERS // len(prose) + 1)
    texts = [book[number * size :][:size] for number in range(MAX_TEXTS)]
    table("The largest request, round", "New texts", "Seconds", "Peak MB", "MB after")
    with fresh_server() as server, server.client() as client:
        for number in range(ROUNDS):
            new = range(number, MAX_TEXTS, ROUNDS) if number else range(MAX_TEXTS)
            for position in new:
                texts[position] = f"{number}{texts[position][1:]}"
            seconds, peak = server.measure(client, texts=texts, contexts=texts)
            row(number + 1, len(new), f"{seconds:.1f}", round(peak), round(server.megabytes()))


def growth(prose: str) -> None:
    """The long text is the short one ten times over, so that both are as hard to read."""
    page = prose[: PAGE - 2]
    turns = zip(cycle(["NORTH", "SOUTH"]), page.split("\n\n"))
    kinds = {
        "Prose": ("general", f"{page}\n\n"),
        "One endless sentence": ("general", re.sub(r"[.?!\n]", ",", f"{page}, ")),
        "A transcript": ("debate", "".join(f"{name}: {speech}\n" for name, speech in turns)),
    }
    table(f"{PAGE:,} characters, and ten times that", "Seconds", "Ratio", "Peak MB")
    for name, (model, text) in kinds.items():
        with fresh_server() as server, server.client() as client:
            server.measure(client, texts=[text[1:]], model=model)
            (short, low), (long, high) = (
                server.measure(client, texts=[text * times], model=model) for times in (1, 10)
            )
        row(name, f"{short:.2f}, {long:.2f}", f"{long / short:.1f}", f"{low:.0f}, {high:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5, help="how long the crowd keeps on")
    minutes = parser.parse_args().minutes
    prose = "\n\n".join(example.text for example in catalog.load("onestop", "test"))
    comments = (example.text for example in catalog.load("reddit", "test"))
    crowd(minutes, [text for text in comments if len(text) <= 280], prose)
    largest(prose)
    growth(prose)


if __name__ == "__main__":
    main()
