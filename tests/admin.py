"""Small real bundles, and the admin's commands run in this process."""

import shutil

import msgspec
from click.testing import CliRunner

from fallax import bundle
from fallax.cli import main


def small_bundle(folder, **changes):
    """`general` with its screen as the judge: a worse model, but a quick one."""
    general = bundle.SHIPPED / "general"
    shutil.copytree(general / "screen", folder / "judge")
    shutil.copytree(general / "retriever", folder / "retriever")
    for name in ("manifest.json", "cases.jsonl", "cases.npy"):
        shutil.copy(general / name, folder)
    encoders = {"judge": "screen", "retriever": "retriever"}
    return reseal(folder, neighbours=0, encoders=encoders, **changes)


def reseal(folder, **changes):
    """Write the manifest again, with checksums of the files as they now are."""
    files = sorted(p for p in folder.rglob("*") if p.is_file() and p.name != "manifest.json")
    checksums = {path.relative_to(folder).as_posix(): bundle.checksum(path) for path in files}
    changes = {"checksums": checksums, **changes}
    bundle.write_manifest(folder, msgspec.structs.replace(bundle.read_manifest(folder), **changes))
    return folder


def command(home, *arguments, fails=False, **environment):
    variables = {"FALLAX_HOME": str(home), **environment}
    result = CliRunner().invoke(main, [*map(str, arguments)], env=variables, catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def admin_client(server):
    return server.client(server.create_key("admin"), "/v1/admin")


def analyze(server, text, **fields):
    answer = server.request("POST", "/v1/analyze", json={"texts": [text], **fields})
    return answer.raise_for_status().json()
