"""The admin's routes for models."""

from pathlib import Path
from typing import Any

from anyio import open_file, to_thread
from litestar import Request, delete, get, post
from litestar.datastructures import State

from fallax.admin_schema import ActivationRequest, Installation, ModelVersion
from fallax.registry import models
from fallax.registry.disk import require_room
from fallax.registry.intake import MAX_BUNDLE_BYTES
from fallax.web.bodies import TO_DISK
from fallax.web.problems import documented

_NO_NAME = "The name is blank or holds a slash."


@get("/models", summary="List every version", sync_to_thread=True, responses=documented())
def list_versions(state: State) -> list[ModelVersion]:
    return models.list_versions(state.registry.catalog)


@post(
    "/models",
    summary="Install a bundle",
    request_max_body_size=MAX_BUNDLE_BYTES,
    opt=TO_DISK,
    responses=documented(
        invalid="Corrupt, incompatible or clearly worse.", too_large="Past a limit."
    ),
)
async def install_model(
    request: Request[Any, Any, State], state: State, name: str | None = None, force: bool = False
) -> Installation:
    """The body is the bundle as a zip. `name` replaces its own. It is not activated."""
    catalog = state.registry.catalog
    with catalog.cache.scratch() as scratch:
        await _receive(request, upload := scratch / "upload.zip")
        return await to_thread.run_sync(models.install, catalog, upload, name, force)


async def _receive(request: Request[Any, Any, State], path: Path) -> None:
    async with await open_file(path, "wb") as file:
        async for chunk in request.stream():
            require_room(path.parent, len(chunk))
            await file.write(chunk)


@post(
    "/models/{name:str}/activate",
    summary="Put a version into service",
    status_code=200,
    sync_to_thread=True,
    responses=documented(invalid="No such version, or clearly worse.", missing=_NO_NAME),
)
def activate_model(name: str, state: State, data: ActivationRequest | None = None) -> ModelVersion:
    """This process serves it before the answer comes. Others follow once they have loaded it."""
    wanted = data or ActivationRequest()
    active = models.activate(state.registry.catalog, name, wanted.version, wanted.force)
    state.registry.refresh()
    return active


@post(
    "/models/{name:str}/rollback",
    summary="Undo the last activation",
    status_code=200,
    sync_to_thread=True,
    responses=documented(invalid="Nothing to undo.", missing=_NO_NAME),
)
def roll_back_model(name: str, state: State) -> ModelVersion | None:
    """Answers with what is then in service under that name, if anything."""
    active = models.roll_back(state.registry.catalog, name)
    state.registry.refresh()
    return active


@delete(
    "/models/{name:str}/versions/{version:str}",
    summary="Delete a version",
    sync_to_thread=True,
    responses=documented(invalid="No such version, or it is in service.", missing=_NO_NAME),
)
def remove_model(name: str, version: str, state: State) -> None:
    models.remove(state.registry.catalog, name, version)


handlers = [list_versions, install_model, activate_model, roll_back_model, remove_model]
