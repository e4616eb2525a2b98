"""Bundles that must not be installed, even by force."""

import json
import pickle
import shutil
import stat
import zipfile

import onnx
import pytest
from admin import command, reseal, small_bundle

from fallax import bundle
from fallax.registry import disk, intake
from fallax.schema import FallacyType


@pytest.fixture
def folder(tmp_path):
    return small_bundle(tmp_path / "bundle")


def refusal(source):
    home = source.parent / "home"
    printed = command(home, "models", "install", source, "--force", fails=True)
    assert not any((home / "bundles").iterdir())
    assert all("shipped" in line for line in command(home, "models", "list").splitlines()[1:])
    return printed


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def zipped(folder, leave_out=""):
    archive = zipfile.ZipFile(folder.with_suffix(".zip"), "w")
    for path in folder.rglob("*"):
        if path.name != leave_out:
            archive.write(path, path.relative_to(folder))
    return archive


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "Upgrade"),
        ({"name": "../general"}, "name is up to"),
        ({"name": "thread"}, "no other model may"),
        ({"fallacies": "none"}, "Expected `array`"),
        ({"checksums": {"../outside.json": ""}}, "not a path inside"),
        ({"checksums": {"/outside.json": ""}}, "not a path inside"),
        ({"checksums": {"judge": "", "judge/head.onnx": ""}}, "not a path inside"),
        ({"checksums": {"model.pkl": ""}}, "not a kind of file"),
        ({"checksums": {"absent.json": ""}}, "absent.json is missing"),
        ({"checksums": {"cases.npy": "0" * 64}}, "cases.npy is damaged"),
    ],
)
def test_a_bad_manifest(folder, changes, message):
    edit_manifest(folder, **changes)
    assert message in refusal(folder)


def test_labels_that_the_judge_does_not_have(folder):
    manifest = bundle.read_manifest(folder)
    reseal(folder, fallacies=[*manifest.fallacies, FallacyType("extra", "Extra", "", "")])
    assert "one number for each of its labels" in refusal(folder)


def test_a_pickle_is_not_unpickled(folder):
    (folder / "cases.npy").write_bytes(pickle.dumps([1]))
    assert "pickled" in refusal(reseal(folder))


@pytest.mark.parametrize("location", ["../../outside.weights", "/outside.weights", "unlisted"])
def test_a_graph_that_reads_another_file_from_a_branch(folder, location):
    tensor = onnx.TensorProto(data_location=onnx.TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=location)
    graph = onnx.load(folder / "judge/head.onnx")
    branch = onnx.GraphProto(initializer=[tensor])
    graph.graph.node.append(onnx.helper.make_node("If", [], [], then_branch=branch))
    (folder / "judge/head.onnx").write_bytes(graph.SerializeToString())
    assert f"reads {location!r}" in refusal(reseal(folder))


def test_a_graph_that_is_cut_short(folder):
    path = folder / "judge/encoder.cuda.onnx"
    path.write_bytes(path.read_bytes()[:5000])
    assert "not an ONNX graph" in refusal(reseal(folder))


def test_a_link_in_a_zip_and_a_path_out_of_it(folder, tmp_path):
    with zipped(folder, leave_out="cases.npy") as archive:
        link = zipfile.ZipInfo("cases.npy")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, str(folder / "cases.npy"))
        archive.writestr("../../../outside.json", "{}")
    assert "cases.npy is missing, or is not a plain file" in refusal(folder.with_suffix(".zip"))
    assert not list(tmp_path.rglob("outside.json"))


@pytest.mark.parametrize(
    ("declared", "message"), [(intake.MAX_BUNDLE_BYTES, "over 2 GB"), (10, "could not be read")]
)
def test_a_zip_that_swells_or_lies_about_its_size(folder, declared, message):
    with zipped(folder) as archive:
        archive.getinfo("cases.npy").file_size = declared
    assert message in refusal(folder.with_suffix(".zip"))


def test_half_a_zip(folder):
    zipped(folder).close()
    archive = folder.with_suffix(".zip")
    archive.write_bytes(archive.read_bytes()[:100_000])
    assert "whole zip" in refusal(archive)


def test_a_disk_with_no_room(folder, monkeypatch):
    monkeypatch.setattr(disk, "_SPARE_BYTES", 2 * shutil.disk_usage(folder).total)
    assert "too full" in refusal(folder)
