"""systemd's user units, and launchd's agents."""

import os
import platform
import plistlib
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from fallax.errors import SetupError

_UNIT = """\
# Written by `fallax service install`.
[Unit]
Description=Fallax server

[Service]
ExecStart=:{command}
SyslogIdentifier=fallax
Restart=on-failure
RestartSec=10
# The server stops its own worker.
KillMode=mixed

[Install]
WantedBy=default.target
"""
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})
_LABEL = "local.fallax.server"
_SECONDS_TO_UNLOAD = 30


class Systemd:
    log_command = "journalctl --user --unit fallax"

    def __init__(self) -> None:
        if not shutil.which("systemctl") or self._ask("show-environment").returncode:
            raise SetupError(
                "systemd is not running for this user. Log in directly, without su or sudo; in "
                "WSL 2, turn systemd on. Otherwise have your init system run `fallax serve`."
            )
        self.file = platformdirs.user_config_path() / "systemd/user/fallax.service"

    def definition(self, command: Sequence[str]) -> bytes:
        # systemd runs no program whose path holds a quote. The template's ":" keeps "$" literal.
        words = ["/bin/sh", "-c", 'exec "$@"', "sh", *command]
        quoted = " ".join(f'"{word.translate(_ESCAPES)}"' for word in words)
        return os.fsencode(_UNIT.format(command=quoted))

    def start(self) -> None:
        _require(self._ask("enable", str(self.file)))
        _require(self._ask("restart", self.file.name))

    def stop(self) -> None:
        _require(self._ask("disable", "--now", self.file.name))

    def is_running(self) -> bool:
        return not self._ask("is-active", self.file.name).returncode

    def _ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return _run("systemctl", "--user", *arguments)


class Launchd:
    log_command = "tail ~/Library/Logs/fallax.log"

    def __init__(self) -> None:
        self.file = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"

    def definition(self, command: Sequence[str]) -> bytes:
        log = str(Path.home() / "Library/Logs/fallax.log")
        return plistlib.dumps(
            {
                "Label": _LABEL,
                "ProgramArguments": list(command),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                # Otherwise launchd throttles it, while a reader waits.
                "ProcessType": "Interactive",
                # launchd's 256 is below FALLAX_CONNECTION_LIMIT.
                "SoftResourceLimits": {"NumberOfFiles": 4096},
                "StandardOutPath": log,
                "StandardErrorPath": log,
            }
        )

    def start(self) -> None:
        self.stop()
        _require(_run("launchctl", "bootstrap", self._domain, str(self.file)))

    def stop(self) -> None:
        # It fails if the agent is not loaded, and may return before the agent is gone.
        _run("launchctl", "bootout", f"{self._domain}/{_LABEL}")
        deadline = time.monotonic() + _SECONDS_TO_UNLOAD
        while not self._describe().returncode:
            if time.monotonic() > deadline:
                raise SetupError(f"launchd did not stop {_LABEL}. Try again.")
            time.sleep(0.25)

    def is_running(self) -> bool:
        return '"PID" =' in self._describe().stdout

    def _describe(self) -> subprocess.CompletedProcess[str]:
        return _run("launchctl", "list", _LABEL)


Manager = Systemd | Launchd


def find_manager() -> Manager:
    match platform.system():
        case "Linux":
            return Systemd()
        case "Darwin":
            return Launchd()
    raise SetupError(
        "`fallax service` needs Linux with systemd, or macOS. On Windows, run Fallax in WSL 2 or "
        "in Docker: see docs/deployment.md."
    )


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def _require(done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode:
        raise SetupError(f"`{' '.join(done.args)}` failed: {done.stderr.strip()}")
