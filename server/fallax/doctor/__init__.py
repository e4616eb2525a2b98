"""Look for mistakes in a server's set-up."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from fallax.address import Address
from fallax.doctor import machine, stores
from fallax.doctor.diagnosis import Diagnosis, fault, fine
from fallax.errors import SetupError
from fallax.settings import Settings


def diagnose(
    address: Address, needs_key: bool, bundles: Sequence[Path], variables: Collection[str]
) -> Iterator[Diagnosis]:
    """`variables` are the names that some part of Fallax reads."""
    misspelt = list(machine.check_spelling(variables))
    yield from misspelt
    try:
        settings = Settings.load()
    except SetupError as error:
        yield fault("Settings", f"{error} Mend that, and run this again.")
        return
    if not misspelt:
        yield fine("Settings", "All are valid.")
    yield from machine.check_home(settings.home)
    yield (runtime := machine.check_runtime())
    if runtime.level != "fault":
        # These import ONNX Runtime.
        from fallax.doctor import models

        yield from models.check_bundles(bundles)
        yield models.check_device(settings)
    yield from stores.check_database(settings, needs_key)
    yield from stores.check_broker(settings)
    yield machine.check_port(address)
