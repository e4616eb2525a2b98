from samples import FALLACY, POPULARITY
from support import require_program, wait_for

from extension.browser import DIST
from extension.firefox import ADDON_ID, running_firefox

EXTENSION = f"const {{ extension }} = WebExtensionPolicy.getByID('{ADDON_ID}');"
ALLOW_THE_SERVER = f"""{EXTENSION}
    const {{ ExtensionPermissions }} =
        ChromeUtils.importESModule("resource://gre/modules/ExtensionPermissions.sys.mjs");
    return ExtensionPermissions.add(
        extension.id, {{ permissions: [], origins: ["*://fallax.test/*"] }}, extension);"""
CLICK_THE_TOOLBAR = f"""{EXTENSION}
    const {{ ExtensionParent }} =
        ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
    ExtensionParent.apiManager.global.browserActionFor(extension).triggerAction(window);"""
BUTTON = "document.querySelector(`toolbarbutton[data-extensionid='fallax@fallax'][badged]`)"
OPEN_PANELS = """return [...document.querySelectorAll("browser.webextension-popup-browser")]
    .map((panel) => panel.contentTitle).filter(Boolean)"""
IS_LOADED_WITH = """return document.readyState === "complete"
    && document.body.textContent.includes(arguments[0])"""
RANGES = "[...CSS.highlights.get('fallax') ?? []]"


def test_firefox_scans_and_shows_a_thread_with_a_plain_http_server_set_by_policy(
    tmp_path, site, relay
):
    program = require_program("firefox-esr", "firefox", package="firefox-esr")
    policy = {"server": f"http://fallax.test:{relay.port}"}
    url = site.add(
        f"""<p>{FALLACY}</p>
        <div id=reply><template shadowrootmode=open><p>{POPULARITY}</p></template></div>
        <iframe srcdoc='{FALLACY}'></iframe>""",
        headers={"content-security-policy": "default-src 'none'"},
    )
    with running_firefox(program, tmp_path, policy) as firefox:
        firefox.send("Addon:Install", path=str(DIST / "fallax-firefox.zip"), temporary=True)
        wait_for(lambda: len(firefox.send("WebDriver:GetWindowHandles")) == 2)
        firefox.run(ALLOW_THE_SERVER, context="chrome")
        firefox.send(
            "WebDriver:SwitchToWindow", handle=firefox.send("WebDriver:GetWindowHandles")[0]
        )
        firefox.send("WebDriver:Navigate", url=url)
        firefox.run(CLICK_THE_TOOLBAR, context="chrome")

        wait_for(
            lambda: firefox.run(f"return {BUTTON}?.getAttribute('badge')", context="chrome") == "3"
        )
        wait_for(lambda: firefox.run(OPEN_PANELS, context="chrome") == ["Fallax"])
        assert firefox.run(f"return {RANGES}.map(String)") == [FALLACY, POPULARITY]
        sheets = "return [document, reply.shadowRoot].map((root) => root.adoptedStyleSheets.length)"
        assert firefox.run(sheets) == [1, 1]

        box = firefox.run(f"return {RANGES}[0].getClientRects()[0].toJSON()")
        firefox.click(box["x"] + 20, box["y"] + 8)
        assert wait_for(lambda: firefox.run("return document.activeElement.matches('html > div')"))

        posts = [{"id": "1", "text": FALLACY}]
        job = relay.client.post("/v1/threads", json={"posts": posts}).json()["id"]
        url = firefox.run(f"{EXTENSION} return extension.getURL('thread.html')", context="chrome")
        firefox.send("WebDriver:Navigate", url=f"{url}?job={job}")
        wait_for(lambda: firefox.run("return !document.getElementById('report').hidden"))
        firefox.send("WebDriver:SwitchToFrame", id=0)
        wait_for(lambda: firefox.run(IS_LOADED_WITH, FALLACY))
        assert firefox.run("return document.styleSheets[0].cssRules.length")
        firefox.run("document.querySelector('dd a').click()")
        wait_for(lambda: firefox.run("return document.querySelector(':target')?.id") == "post-0")
