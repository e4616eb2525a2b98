"""How the service runs the server.

Settings hold secrets, and service managers show their own files' variables to whoever asks. So
these go in a file that only the user can read, and `fallax service run` takes them from there.
"""

import os
from pathlib import Path
from typing import Any, Self

import msgspec
import platformdirs

from fallax.address import Address
from fallax.errors import SetupError
from fallax.settings import Settings
from fallax.variables import SERVER_VARIABLES


def saved_path() -> Path:
    return platformdirs.user_config_path("fallax", False) / "service.json"


class Saved(msgspec.Struct, frozen=True):
    options: dict[str, Any]
    """Of `fallax serve`, apart from the bundles."""
    bundles: list[str]
    settings: dict[str, str]

    @classmethod
    def capture(cls, bundles: tuple[Path, ...], **options: Any) -> Self:
        settings = {name: os.environ[name] for name in SERVER_VARIABLES if os.environ.get(name)}
        # The service starts in another folder, and without the shell's XDG_DATA_HOME.
        settings["FALLAX_HOME"] = str(Settings.load().home.absolute())
        return cls(options, [str(folder.absolute()) for folder in bundles], settings)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise SetupError(f"Could not read {path}. Run `fallax service install`.") from error

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @property
    def address(self) -> Address:
        return Address(self.options["host"], self.options["port"])

    def apply(self) -> dict[str, Any]:
        """Make these the only settings of this process, and return the server's options."""
        for name in SERVER_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(self.settings)
        return {**self.options, "bundles": tuple(map(Path, self.bundles))}
