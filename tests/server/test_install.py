"""A wheel and a git URL each work outside the checkout, with no extras."""

import json
import subprocess
import sys

from samples import FALLACY
from support import ROOT


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_and_a_git_url_install_and_run(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    for source in (next(tmp_path.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        run(programs / "pip", "install", "--no-compile", source)
        result = run(programs / "fallax", "check", "-", "--json", input=FALLACY, cwd=tmp_path)
        assert json.loads(result)["findings"][0]["fallacy"] == "slippery_slope"
        assert run(programs / "fallax", "keys", "list", env={"FALLAX_HOME": str(tmp_path)})
        train = subprocess.run([programs / "fallax", "train", "general"], capture_output=True)
        assert b"pip install '.[train]'" in train.stderr
        run(programs / "pip", "uninstall", "--yes", "fallax")
