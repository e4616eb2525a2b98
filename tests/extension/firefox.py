"""Drive Firefox over Marionette, its own protocol, which can reach the toolbar."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

from loopback import free_port
from support import PATIENCE_SECONDS, wait_for

ADDON_ID = "fallax@fallax"


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.send("WebDriver:NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def run(self, script, *arguments, context="content"):
        self.send("Marionette:SetContext", value=context)
        value = self.send("WebDriver:ExecuteScript", script=script, args=arguments)["value"]
        self.send("Marionette:SetContext", value="content")
        return value

    def click(self, x, y):
        steps = [
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.send("WebDriver:PerformActions", actions=[mouse])

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))


@contextmanager
def running_firefox(program, home, policy):
    """Every request but to loopback and the *.test names goes to a proxy that is not there."""
    preferences = {
        "marionette.port": 0,
        "network.dns.forceResolve": "127.0.0.1",
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.proxy.no_proxies_on": ".test",
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": free_port(),
    }
    profile, policies = home / "profile", home / ".mozilla/managed-storage"
    profile.mkdir()
    policies.mkdir(parents=True)
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(v)});\n' for name, v in preferences.items())
    )
    (policies / f"{ADDON_ID}.json").write_text(
        json.dumps({"name": ADDON_ID, "description": "Policy", "type": "storage", "data": policy})
    )
    flags = ["--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]
    environment = {**os.environ, "HOME": str(home)}
    with subprocess.Popen([program, *flags, "--profile", profile], env=environment) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
