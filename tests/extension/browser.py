"""Drive the built extension in Chromium as a reader does.

The benchmark and the screenshot script use this too, so it is typed and stands alone.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Frame, Page, Playwright

DIST = Path(__file__).parents[2] / "extension/dist"
DEFAULT_SERVER = "127.0.0.1:8377"
PATIENCE_SECONDS = 120

# Playwright ignores a toolbar popup unless this is set before it starts.
os.environ["PW_CHROMIUM_ATTACH_TO_OTHER"] = "1"

_IS_SETTLED = """() => document.getElementById("headline")?.textContent.match(/^(?!Reading)/)
    && !document.getElementById("note").textContent.startsWith("Still reading")"""

# The worker may still be saving a choice from a closed tab. A change of nothing waits behind that.
_FORGET = """async () => {
    await chrome.runtime.sendMessage({type: "mute", payload: {fallacy: "", muted: false}});
    await Promise.all([chrome.storage.local.clear(), chrome.storage.session.clear()]);
}"""


class Browser:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        assert context.browser
        self._cdp = context.browser.new_browser_cdp_session()
        self.load_extension()

    def load_extension(self) -> None:
        """Loading it again is an update, which closes the extension's tabs."""
        # A tab of the extension's own, from which to call its APIs.
        self.control = self.context.new_page()
        self.id = self._cdp.send("Extensions.loadUnpacked", {"path": str(DIST / "chrome")})["id"]
        self.control.goto(self.url("manifest.json"))
        # A click on the toolbar is lost until the new worker listens.
        self._wake_worker()

    def _wake_worker(self) -> None:
        ask = "chrome.runtime.sendMessage({type: 'preferences'}).catch(() => null)"
        self.until(lambda: self.control.evaluate(ask))

    def reset(self) -> None:
        """Close every tab, and forget every setting."""
        for page in self.context.pages:
            if page is not self.control:
                page.close()
        self.control.evaluate(_FORGET)
        self.until(lambda: not self.always_on_scripts())

    def url(self, path: str) -> str:
        return f"chrome-extension://{self.id}/{path}"

    def open(self, url: str) -> Page:
        page = self.context.new_page()
        page.goto(url)
        return page

    def until[T](self, condition: Callable[[], T | None]) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError("The condition never held.")
            self.control.wait_for_timeout(50)
        return value

    def own_page(self, path: str) -> Page:
        """Wait for the extension to open one of its pages."""
        url = self.url(path)
        return self.until(lambda: next((p for p in self.context.pages if p.url == url), None))

    def toolbar_button(self, page: Page) -> Callable[[], object]:
        """Calling the result is a real click: it grants activeTab and opens the panel."""
        page.bring_to_front()
        target = self.until(lambda: self._tab_targets().get(page.url))
        return lambda: self._cdp.send(
            "Extensions.triggerAction", {"id": self.id, "targetId": target}
        )

    def _tab_targets(self) -> dict[str, str]:
        tabs = self._cdp.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        return {tab["url"]: tab["targetId"] for tab in tabs}

    def open_panel(self, page: Page) -> Page:
        self.toolbar_button(page)()
        return self.own_page("panel.html")

    def settled_panel(self, page: Page | None = None) -> Page:
        """The panel, once its scan is done. With a page, it is opened first."""
        panel = self.open_panel(page) if page else self.own_page("panel.html")
        self.until(lambda: panel.evaluate(_IS_SETTLED))
        return panel

    def scan(self, page: Page) -> None:
        self.settled_panel(page).close()

    def on_tab(self, page: Page, expression: str) -> Any:
        """Evaluate extension API calls, in which `tab` is the page's tab."""
        page.bring_to_front()
        return self.control.evaluate(
            f"chrome.tabs.query({{active: true}}).then(([tab]) => {expression})"
        )

    def choose_from_menu(self, page: Page, **click: object) -> None:
        """No driver can open the context menu, so its event is raised in the worker."""
        tab = self.on_tab(page, "tab")
        self._wake_worker()
        self.context.service_workers[-1].evaluate(
            "([info, tab]) => chrome.contextMenus.onClicked.dispatch(info, tab)", [click, tab]
        )

    def badge(self, page: Page) -> str:
        return str(self.on_tab(page, "chrome.action.getBadgeText({tabId: tab.id})"))

    def wait_for_badge(self, page: Page, text: str) -> None:
        self.until(lambda: self.badge(page) == text)

    def always_on_scripts(self) -> Any:
        return self.control.evaluate("chrome.scripting.getRegisteredContentScripts()")

    def stored(self, key: str) -> Any:
        return self.control.evaluate("chrome.storage.local.get()").get(key)

    def configure(self, **settings: object) -> None:
        self.control.evaluate("settings => chrome.storage.local.set(settings)", settings)


@contextmanager
def running_browser(
    playwright: Playwright, program: str, profile: Path, server_url: str, *flags: str
) -> Iterator[Browser]:
    """Only loopback can be reached. Any *.test name is loopback, but needs its own permission.

    The extension's default address leads to `server_url`, so it runs with no configuration.
    """
    rules = [
        f"MAP {DEFAULT_SERVER} {urlsplit(server_url).netloc}",
        *(f"MAP {host} 127.0.0.1" for host in ("*.test", "localhost", "127.0.0.1")),
        "MAP * ~NOTFOUND",
    ]
    with playwright.chromium.launch_persistent_context(
        profile,
        executable_path=program,
        ignore_default_args=["--disable-extensions"],
        args=[
            "--enable-unsafe-extension-debugging",
            "--no-proxy-server",
            f"--host-resolver-rules={','.join(rules)}",
            "--window-size=1280,900",
            *flags,
        ],
        # A fixed viewport would be forced on the panel as well.
        no_viewport=True,
    ) as context:
        yield Browser(context)


def marks(frame: Page | Frame, name: str = "fallax") -> list[str]:
    """The text of each highlighted range."""
    texts: list[str] = frame.evaluate(
        "name => Array.from(CSS.highlights.get(name) ?? [], String)", name
    )
    return texts


def let_timers_run(page: Page, milliseconds: int) -> None:
    """For showing that nothing happens. However slow the page, its shorter timers go first."""
    page.evaluate("ms => new Promise((resolve) => setTimeout(resolve, ms))", milliseconds)


def press_closing_button(panel: Page) -> None:
    """Press the focused button. A whole click or keystroke could outlast the panel."""
    with panel.expect_event("close"):
        panel.keyboard.down("Enter")


def point_in_mark(page: Page, text: str) -> tuple[float, float]:
    """The middle of the first line of the highlight that holds `text`."""
    x, y = page.evaluate(
        """text => {
            const ranges = [...CSS.highlights.values()].flatMap((highlight) => [...highlight]);
            const [box] = ranges.find((range) => String(range).includes(text)).getClientRects();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        text,
    )
    return x, y
