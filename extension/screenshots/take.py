"""Write docs/images/extension-*.png from article.html, with the real server and model."""

import base64
import sys
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from tests.extension.browser import Browser, marks, point_in_mark  # noqa: E402
from tests.extension.stack import ARTICLE, open_html, running_stack  # noqa: E402

IMAGES = ROOT / "docs/images"
FADE_IN_MS = 300

# A screenshot of a tab leaves out the browser's popup, so it is laid over where it opens.
LAY_OVER = """(source) => {
    const panel = Object.assign(new Image(), {src: source});
    panel.style = `position: fixed; top: 14px; right: 18px; width: 380px; border-radius: 12px;
        border: 1px solid #8a7a6044; box-shadow: 0 12px 32px -6px #281c0a44`;
    document.body.append(panel);
    return panel.decode();
}"""


def article(browser: Browser, scheme: Literal["light", "dark"]) -> None:
    page = open_html(browser, ARTICLE.read_text("utf-8"))
    page.emulate_media(color_scheme=scheme)
    panel = browser.settled_panel(page)
    panel.emulate_media(color_scheme=scheme)
    panel.evaluate("document.activeElement.blur()")
    image = base64.b64encode(panel.locator("body").screenshot()).decode()
    panel.close()
    page.evaluate(LAY_OVER, f"data:image/png;base64,{image}")
    page.mouse.click(*point_in_mark(page, marks(page)[-1]))
    page.wait_for_timeout(FADE_IN_MS)
    page.screenshot(path=IMAGES / f"extension-{scheme}.png")
    page.close()


def options(browser: Browser) -> None:
    browser.configure(sites={"localhost": "always", "mail.example.com": "never"})
    page = browser.open(browser.url("options.html"))
    page.locator("#types li").first.wait_for()
    page.locator("main").screenshot(path=IMAGES / "extension-options.png")


if __name__ == "__main__":
    with running_stack("--force-device-scale-factor=2", "--window-size=1180,960") as browser:
        article(browser, "light")
        article(browser, "dark")
        options(browser)
