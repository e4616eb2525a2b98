"""Hand out the model that is in service under each name."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Engine

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.errors import InputError
from fallax.schema import ModelDetails
from fallax.settings import Settings


class Registry:
    """A bundle in `bundles` takes the place of a shipped one of the same name."""

    def __init__(self, engine: Engine, settings: Settings, bundles: Sequence[Path] = ()) -> None:
        folders = map(bundle.find_bundle, [*bundle.shipped_models(), *bundles])
        by_name = {bundle.read_manifest(folder).name: folder for folder in folders}
        self._analyzers = {name: Analyzer(path, settings.device) for name, path in by_name.items()}

    @property
    def device(self) -> str:
        return self.analyzer("general").info.device

    def analyzer(self, name: str) -> Analyzer:
        if name not in self._analyzers:
            names = ", ".join(self._analyzers)
            raise InputError(f"This server has no such model. It has: {names}.")
        return self._analyzers[name]

    def served(self) -> list[ModelDetails]:
        return [analyzer.info for analyzer in self._analyzers.values()]

    def warm_up(self) -> None:
        self.analyzer("general").warm_up()
