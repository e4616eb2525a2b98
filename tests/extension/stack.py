"""A server and a browser of their own, for the benchmark and the screenshots."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from .browser import DIST, Browser, running_browser

ARTICLE = DIST.parent / "screenshots/article.html"


@contextmanager
def running_stack(*chromium_flags: str) -> Iterator[Browser]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium or not DIST.is_dir():
        sys.exit("This needs Chromium, and the extension as built by `make extension`.")
    command = [str(Path(sys.executable).with_name("fallax")), "serve", "--port", "0"]
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = {**os.environ, "FALLAX_HOME": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
            try:
                assert server.stdout
                address = re.search(r"http://\S+", server.stdout.readline().decode())
                if not address:
                    sys.exit("The server did not start.")
                profile = Path(home, "profile")
                with running_browser(
                    playwright, chromium, profile, address[0], *chromium_flags
                ) as browser:
                    welcome = browser.own_page("welcome.html")
                    welcome.get_by_text("Connected").wait_for()
                    welcome.close()
                    yield browser
            finally:
                server.terminate()


def open_html(browser: Browser, html: str) -> Page:
    page = browser.context.new_page()
    page.route("**", lambda route: route.fulfill(content_type="text/html", body=html))
    page.goto("http://gazette.test/")
    return page
