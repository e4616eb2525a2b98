import re
from dataclasses import fields

from support import ROOT

from fallax.settings import Settings

VARIABLE = r"\bFALLAX_[A-Z_]*[A-Z]\b"


def test_the_manual_lists_every_setting_with_its_default():
    rows = re.findall(r"(?m)^\| (`FALLAX_.*?)\|(.*?)\|", (ROOT / "docs/server.md").read_text())
    listed = {
        name: default.strip(" `") for names, default in rows for name in re.findall(VARIABLE, names)
    }
    defaults = {f"FALLAX_{f.name.upper()}": str(f.default or "") for f in fields(Settings)}
    sources = [
        path for part in ("server", "exporter", "bot") for path in (ROOT / part).rglob("*.py")
    ]
    named = {name for path in sources for name in re.findall(VARIABLE, path.read_text())}
    assert set(listed) == set(defaults) | named
    del defaults["FALLAX_HOME"]
    assert defaults == {name: listed[name] for name in defaults}
