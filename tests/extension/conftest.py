import pytest
from loopback import serving
from playwright.sync_api import sync_playwright
from samples import FALLACY
from support import require_program, unavailable

from extension.browser import DIST, point_in_mark, running_browser
from extension.overlay import Overlay
from extension.servers import Relay, Site


@pytest.fixture(scope="package", autouse=True)
def built():
    if not DIST.is_dir():
        unavailable("needs the built extension: install Node 26, then run `make extension`")


@pytest.fixture(scope="package")
def site(built):
    site = Site()
    with serving(site.respond) as site.port:
        yield site


@pytest.fixture(scope="package")
def shared_relay(built, server):
    with server.client() as client:
        relay = Relay(client)
        with serving(relay.respond) as relay.port:
            yield relay


@pytest.fixture
def relay(shared_relay):
    shared_relay.reset()
    yield shared_relay
    shared_relay.flowing.set()


@pytest.fixture(scope="package")
def launch(shared_relay):
    program = require_program("chromium", "chromium-browser", package="chromium")
    url = f"http://127.0.0.1:{shared_relay.port}"
    with sync_playwright() as playwright:
        yield lambda profile: running_browser(playwright, program, profile, url)


@pytest.fixture(scope="package")
def shared_browser(launch, tmp_path_factory):
    with launch(tmp_path_factory.mktemp("profile")) as browser:
        browser.own_page("welcome.html").close()
        yield browser


@pytest.fixture
def browser(shared_browser, relay):
    yield shared_browser
    shared_browser.reset()


@pytest.fixture
def visit(browser, site):
    """Open a page with this body. An uncaught error in it fails the test."""
    errors = []

    def visit(body, **options):
        page = browser.open(site.add(body, **options))
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield visit
    assert errors == []


@pytest.fixture
def scanned(browser, visit):
    def scanned(body, **options):
        page = visit(body, **options)
        browser.scan(page)
        return page

    return scanned


@pytest.fixture
def open_card(browser):
    def open_card(page, text=FALLACY):
        page.mouse.click(*point_in_mark(page, text))
        overlay = Overlay(browser, page)
        overlay.wait_for_card()
        return overlay

    return open_card
