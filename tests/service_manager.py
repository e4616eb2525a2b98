"""A stand-in for systemctl and launchctl, which starts what the real parsers read in our files."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def unit_command(unit):
    """systemd's own reading of it. `verify` loads the unit without asking any running manager."""
    variables = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug", "SYSTEMD_LOG_TARGET": "console"}
    analyzer = os.environ["SYSTEMD_ANALYZE"]
    done = subprocess.run(
        [analyzer, "--user", "verify", unit], env=variables, capture_output=True, text=True
    )
    assert not done.returncode and not re.search(r"fallax\.service:\d", done.stderr), done.stderr
    assert "WantedBy=default.target" in unit.read_text()
    return ["/bin/sh", "-c", "exec " + re.search(r"Command Line: (.*)", done.stdout)[1]]


def running():
    with suppress(FileNotFoundError, psutil.NoSuchProcess):
        process = psutil.Process(int((Path.home() / "pid").read_text()))
        return process if process.status() != psutil.STATUS_ZOMBIE else None


def start(command):
    with (Path.home() / "log").open("a") as log:
        # As at login: none of the shell's variables, and not in its folder.
        options = {"env": {"HOME": str(Path.home())}, "cwd": "/", "stdout": log, "stderr": log}
        (Path.home() / "pid").write_text(str(subprocess.Popen(command, **options).pid))


def stop():
    if process := running():
        process.terminate()
        while running():
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
    (Path.home() / "pid").unlink(missing_ok=True)


if __name__ == "__main__":
    enabled = Path.home() / "enabled"
    match sys.argv[1:]:
        case ["--user", "show-environment"]:
            sys.exit(not Path(os.environ["XDG_RUNTIME_DIR"]).is_dir())
        case ["--user", "enable", unit]:
            enabled.write_text(unit)
        case ["--user", "restart", "fallax.service"]:
            stop()
            start(unit_command(Path(enabled.read_text())))
        case ["--user", "disable", "--now", "fallax.service"]:
            enabled.unlink()
            stop()
        case ["--user", "is-active", "fallax.service"]:
            sys.exit(0 if running() else 3)
        case ["bootstrap", domain, file] if domain == f"gui/{os.getuid()}":
            agent = plistlib.loads(Path(file).read_bytes())
            assert agent["RunAtLoad"] and agent["Label"] == Path(file).stem and not enabled.exists()
            enabled.write_text(file)
            start(agent["ProgramArguments"])
        case ["bootout", target] if target == f"gui/{os.getuid()}/local.fallax.server":
            enabled.unlink()
            stop()
        case ["list", "local.fallax.server"] if enabled.exists():
            print('{\n\t"PID" = 1;\n};' if running() else "{\n};")
        case unknown:
            sys.exit(f"Unknown command or service: {unknown}")
