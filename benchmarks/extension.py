"""How soon the extension marks the screen, and how long it ever holds a page's main thread."""

import json
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.extension.browser import Browser  # noqa: E402
from tests.extension.stack import ARTICLE, open_html, running_stack  # noqa: E402

CLICKS = 9
NODES = 50_000
QUIET_MS = 1_000

NOTE_WHEN_MARKED = """() => {
    let drawn = 0;
    const look = () => {
        const ranges = [...CSS.highlights.values()].flatMap((highlight) => [...highlight]);
        const shown = ranges.filter((range) => range.getBoundingClientRect().top < innerHeight);
        if (shown.length > drawn) [drawn, window.markedAt] = [shown.length, Date.now()];
        requestAnimationFrame(look);
    };
    look();
}"""
COUNT_NODES = """() => {
    const walker = document.createTreeWalker(document.body);
    let nodes = 0;
    while (walker.nextNode()) nodes++;
    return nodes;
}"""


def click_to_highlights_ms(browser: Browser, number: int) -> float:
    # Each paragraph differs from the last run's, so the server's cache is no help.
    html = ARTICLE.read_text("utf-8").replace(".</p>", f". See page {number}.</p>")
    page = open_html(browser, html)
    click = browser.toolbar_button(page)
    page.evaluate(NOTE_WHEN_MARKED)
    page.wait_for_timeout(QUIET_MS)
    clicked_at = time.time() * 1000
    click()
    marked_at = "window.markedAt"
    # Waiting inside the page keeps the driver from competing with the scan.
    page.wait_for_function(marked_at, polling=200)
    browser.settled_panel().close()
    elapsed = float(page.evaluate(marked_at)) - clicked_at
    page.close()
    return elapsed


def large_page() -> str:
    """The article, then a long thread. Its texts recur, which spares only the server."""
    comment = (
        "<li><div><a href=#>reader</a> <span>today</span></div>"
        "<p>I took the number <b>{}</b> bus to <a href=#>the library</a> on <em>Tuesday</em>.</p>"
        "<div><button>Reply</button><button>Share</button></div></li>"
    )
    thread = "".join(comment.format(number % 200) for number in range(NODES // 23))
    return f"{ARTICLE.read_text('utf-8')}<ul>{thread}</ul>"


def longest_task_ms(browser: Browser) -> tuple[int, float]:
    page = open_html(browser, large_page())
    nodes = int(page.evaluate(COUNT_NODES))
    page.wait_for_timeout(QUIET_MS)
    chromium = browser.context.browser
    assert chromium
    categories = ["devtools.timeline", "disabled-by-default-devtools.timeline"]
    chromium.start_tracing(page=page, categories=categories)
    page.evaluate("console.timeStamp('main thread')")
    browser.scan(page)
    events = json.loads(chromium.stop_tracing())["traceEvents"]
    [stamp] = (event for event in events if event["name"] == "TimeStamp")
    tasks = (
        event
        for event in events
        if (event["name"], event["pid"], event["tid"]) == ("RunTask", stamp["pid"], stamp["tid"])
        and event["ts"] > stamp["ts"]
    )
    return nodes, max(task.get("dur", 0) for task in tasks) / 1000


def main() -> None:
    with running_stack() as browser:
        _warm_up, *times = (click_to_highlights_ms(browser, n) for n in range(CLICKS + 1))
        nodes, longest = longest_task_ms(browser)
    print("| Extension | Measured | Budget |\n|---|---|---|")
    print(
        f"| Toolbar click to highlighted screen, median of {CLICKS} "
        f"| {statistics.median(times):.0f} ms (slowest {max(times):.0f}) | 500 ms |"
    )
    print(f"| Longest main-thread task, {nodes:,} nodes | {longest:.0f} ms | 50 ms |")


if __name__ == "__main__":
    main()
