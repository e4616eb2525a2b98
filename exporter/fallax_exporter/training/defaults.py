"""The recipe that `fallax train FILE` follows."""

from pathlib import Path

from msgspec.structs import replace

from fallax import bundle
from fallax.errors import InputError
from fallax.schema import Sensitivity
from fallax_exporter.data import catalog
from fallax_exporter.training.encoders import longest_input, read_config
from fallax_exporter.training.recipe import (
    Calibration,
    Draw,
    Recipe,
    Rows,
    Stage,
    find_recipe,
    read_recipe,
)

_SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FALSE_ALARMS: dict[Sensitivity, float] = {"strict": 0.1, "balanced": 0.3, "eager": 0.6}
_LOWEST_THRESHOLDS: dict[Sensitivity, float] = {"strict": 0.8, "balanced": 0.5, "eager": 0.3}
_DOCUMENTS = 10
_FEWEST_REHEARSED = 130
# Small batches give a few hundred rows enough steps.
_BATCH_TOKENS = 400


def default_calibration(labelled: list[str]) -> Calibration:
    public = [name for name in ("onestop", "global_voices") if catalog.is_present(name)]
    return Calibration(
        ["ordinary", *public],
        labelled,
        _FALSE_ALARMS,
        documents=_DOCUMENTS,
        lowest=_LOWEST_THRESHOLDS,
    )


def default_recipe(
    file: Path, count: int, name: str, base: str | None, encoder: str | None, rows: Rows
) -> Recipe:
    """For a file of `count` rows."""
    if base and encoder:
        raise InputError(f"--on {base} goes on from that model's own encoder. Leave --encoder out.")
    source, rehearsed = str(file.resolve()), max(count, _FEWEST_REHEARSED)
    recipe = _on_top(base, source, rehearsed) if base else _alone(encoder, source, rehearsed)
    return replace(recipe, name=name, rows=rows)


def _alone(encoder: str | None, source: str, rehearsed: int) -> Recipe:
    encoder = encoder or _SMALL_ENCODER
    judge = Stage(
        str(Path(encoder).resolve()) if Path(encoder).exists() else encoder,
        {source: Draw(), "clean": Draw(rehearsed)},
        epochs=5,
        learning_rate=8e-4,
        batch_tokens=_BATCH_TOKENS,
        max_tokens=longest_input(read_config(encoder)),
        lora_rank=16,
    )
    return Recipe("", 1, judge, calibration=default_calibration([source]))


def _on_top(base: str, source: str, rehearsed: int) -> Recipe:
    shipped = read_recipe(find_recipe(base))
    assert shipped.screen and shipped.calibration

    def gentler(stage: Stage, windows: int) -> Stage:
        return replace(
            stage,
            data={source: Draw(), "corpus": Draw(windows), "clean": Draw(windows // 5)},
            epochs=3,
            learning_rate=round(stage.learning_rate / 3, 5),
            batch_tokens=_BATCH_TOKENS,
            # An admin's labels may depend on the groups that a text names.
            swap_groups=0,
            consistency=0,
        )

    calibration = replace(
        default_calibration([source, "install_checks"]),
        screen_share=shipped.calibration.screen_share,
        screen_weight=shipped.calibration.screen_weight,
        lowest=bundle.read_manifest(bundle.find_bundle(base)).thresholds.judge,
    )
    return replace(
        shipped,
        base=base,
        screen=gentler(shipped.screen, 2 * rehearsed),
        judge=gentler(shipped.judge, rehearsed),
        polish=None,
        distil=None,
        calibration=calibration,
    )
