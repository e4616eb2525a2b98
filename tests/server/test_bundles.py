import json
import shutil
import subprocess
import sys

import onnxruntime
import pytest
from samples import FALLACY, PLAIN
from support import PATIENCE_SECONDS

from fallax import Analyzer, BundleError, SetupError
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.bundle import SHIPPED


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED / "general", tmp_path / "bundle")


def test_shipped_weights_fit_their_budget():
    sizes = [path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(sizes) <= 220e6 and max(sizes) <= 95e6


def test_a_damaged_file_is_named(copy):
    weights = next((copy / "judge").glob("*.weights"))
    weights.write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(BundleError, match=weights.name):
        Analyzer(copy).check(FALLACY)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(BundleError, match="Upgrade"):
        Analyzer(copy)


def test_asking_for_a_missing_gpu_is_an_error():
    if Analyzer().info.device == "cuda":
        assert Analyzer(device="cuda").check(FALLACY).findings
    else:
        with pytest.raises(SetupError, match="no usable GPU"):
            Analyzer(device="cuda")


@pytest.mark.parametrize("part", ["screen", "judge", "retriever"])
def test_the_cuda_graph_computes_what_the_cpu_graph_does(part, monkeypatch):
    folder = SHIPPED / "general" / part
    expected = Encoder(Part(folder)).embed(PLAIN.lower())
    session = onnxruntime.InferenceSession
    monkeypatch.setattr(
        onnxruntime,
        "InferenceSession",
        lambda graph, options, _: session(graph, options, ["CPUExecutionProvider"]),
    )
    assert Encoder(Part(folder, "cuda")).embed(PLAIN.lower()) @ expected > 0.99


def test_a_forked_child_uses_its_parents_analyzer_and_exits():
    script = (
        "import os, sys; from fallax import Analyzer\n"
        "analyzer = Analyzer(device='cpu'); analyzer.warm_up()\n"
        "if os.fork(): os.wait()\n"
        "else: print(len(analyzer.check(sys.argv[1]).findings))"
    )
    command = [sys.executable, "-c", script, FALLACY]
    assert subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS) == "1\n"
