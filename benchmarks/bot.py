"""Time /fallacy from command to answer, through the tests' stand-ins for Discord and Slack."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import httpx

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
# The tests have no annotations, and this keeps them out of the type check.
samples, support, stand_in = map(import_module, ("samples", "support", "bot.stand_in"))
PLATFORMS = (
    import_module("bot.discord_stand_in").Discord,
    import_module("bot.slack_stand_in").Slack,
)

COMMANDS = 40

# No two texts are alike, or the server would answer from its cache.
texts = (f"We met {number} times last year. {samples.FALLACY}" for number in count(2))


def report(route: str, check: Callable[[str], object]) -> None:
    check(next(texts))
    times = []
    for _ in range(COMMANDS):
        start = time.perf_counter()
        check(next(texts))
        times.append(1000 * (time.perf_counter() - start))
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"| {route} | {statistics.median(times):.0f} | {slow:.0f} |")


def report_platform(platform: Any, server_url: str, folder: Path) -> None:
    def check(text: str) -> None:
        # A new person each time, to stay under the limit for one user.
        answer = platform.person().check(text)
        if not answer.text.startswith("Found"):
            raise SystemExit(f"Expected a finding, not: {answer.text}")

    with stand_in.running_bot(platform, server_url, folder):
        report(f"{platform.name.title()} bot", check)


def main() -> None:
    print("| Two sentences, one finding | Median, ms | 95th percentile, ms |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as home, support.running_server(Path(home)) as server:
        with httpx.Client(base_url=server.url, timeout=60) as client:
            report(
                "The server alone",
                lambda text: client.post("/v1/analyze", json={"texts": [text]}).raise_for_status(),
            )
        for kind in PLATFORMS:
            with kind() as platform:
                report_platform(platform, server.url, Path(home))


if __name__ == "__main__":
    main()
