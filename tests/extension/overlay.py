"""The card and the toast, as a screen reader meets them. No script can see into their root."""


class Overlay:
    def __init__(self, browser, page):
        self.browser = browser
        self.page = page
        self.cdp = browser.context.new_cdp_session(page)

    def nodes(self):
        nodes = self.cdp.send("Accessibility.getFullAXTree")["nodes"]
        return [node for node in nodes if not node["ignored"]]

    def find(self, role, name=""):
        for node in self.nodes():
            if node["role"]["value"] == role and name in node.get("name", {}).get("value", ""):
                return node
        return None

    def card(self):
        return self.find("dialog", "Possible")

    def wait_for_card(self):
        """Its name and its description."""
        card = self.browser.until(self.card)
        return card["name"]["value"], card["description"]["value"]

    def wait_for_text(self, text):
        return self.browser.until(lambda: self.find("StaticText", text))

    def wait_for_focus(self, name):
        self.browser.until(lambda: self._focused().startswith(name))

    def _focused(self):
        for node in reversed(self.nodes()):
            if any(p["name"] == "focused" and p["value"]["value"] for p in node["properties"]):
                return node["name"]["value"]
        return ""

    def box(self, node):
        """Left, top, right and bottom."""
        found = self.cdp.send("DOM.getBoxModel", {"backendNodeId": node["backendDOMNodeId"]})
        corners = found["model"]["border"]
        return *corners[:2], *corners[4:6]

    def click(self, name):
        left, top, right, bottom = self.box(self.browser.until(lambda: self.find("button", name)))
        self.page.mouse.click((left + right) / 2, (top + bottom) / 2)
