"""`fallax service`, under a temporary HOME and with only stand-in service managers on the path."""

import platform
import shlex
import socket
import sys
from pathlib import Path

import httpx
import pytest
import service_manager
from admin import command
from loopback import free_port
from released import newest_database, restore
from support import PATIENCE_SECONDS, bearer, require_program

SECRET = 'se"cr\\et $HOME %h'


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder, with Fallax installed in it, whose name needs every kind of quoting."""
    home, programs = tmp_path / 'Zoë\'s "100%h" $HOME & <co>', tmp_path / "bin"
    for folder in (home, programs, home / "data", tmp_path / "run"):
        folder.mkdir()
    for name in ("systemctl", "launchctl"):
        script = shlex.join([sys.executable, service_manager.__file__])
        (programs / name).write_text(f'#!/bin/sh\nexec {script} "$@"\n')
        (programs / name).chmod(0o755)
    (home / "venv").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(home / "venv/bin/python"))
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setenv("SYSTEMD_ANALYZE", require_program("systemd-analyze", package="systemd"))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "run"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.chdir(home)
    yield home
    service_manager.stop()


def get(url, **options):
    return httpx.get(url, timeout=PATIENCE_SECONDS, **options)


def service(*arguments, **options):
    return command("data", "service", *arguments, **options)


@pytest.mark.parametrize("system", ["Linux", "Darwin"])
def test_it_serves_with_the_shells_settings_until_it_is_removed(user, system, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: system)
    key = restore(newest_database(), user / "data")["key"]
    url = f"http://127.0.0.1:{(port := free_port())}"
    install = ["install", "--port", port, "--no-worker"]
    assert "not installed" in service("status", fails=True)

    printed = service(*install, FALLAX_X_TOKEN=SECRET, FALLAX_KEY="a bot's") + service("status")
    assert url in printed and "FALLAX_X_TOKEN" in printed and "FALLAX_KEY" not in printed
    assert get(f"{url}/v1/admin/reports", headers=bearer(key)).json()
    definition, saved = Path((user / "enabled").read_text()), user / ".config/fallax/service.json"
    for shown in (printed, definition.read_text(), str(service_manager.running().cmdline())):
        assert "cr\\" not in shown
    assert "cr\\" in saved.read_text() and saved.stat().st_mode & 0o777 == 0o600

    assert get(f"{url}/v1/models").status_code == 200
    service(*install, "--require-key")
    assert get(f"{url}/v1/models").status_code == 401 and "cr\\" not in saved.read_text()

    assert "removed" in service("uninstall")
    assert not (service_manager.running() or definition.exists() or saved.exists())
    assert (user / "data/fallax.db").exists() and "not installed" in service("uninstall")


def test_a_server_that_cannot_start_is_reported_and_diagnosed(user):
    failure = service("install", "--port", free_port(), "--require-key", fails=True)
    assert "is not running" in failure and "fallax doctor --service" in failure
    assert "fallax keys create" in command("elsewhere", "doctor", "--service", fails=True)


def test_nothing_is_written_for_a_bad_setting_or_port(user):
    assert "FALLAX_DEVICE must be" in service("install", fails=True, FALLAX_DEVICE="gpu")
    assert "fixed port" in service("install", "--port", 0, fails=True)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        refusal = service("install", "--port", taken.getsockname()[1], fails=True)
    assert "Another program is using port" in refusal and not (user / ".config").exists()


def test_other_systems_are_told_what_to_do(user, monkeypatch):
    for variable in ("PATH", "XDG_RUNTIME_DIR"):
        without = {variable: str(user / "missing")}
        assert "systemd is not running" in service("install", fails=True, **without)
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert "WSL 2" in service("install", fails=True)
