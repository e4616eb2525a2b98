"""The models in service."""

from typing import TYPE_CHECKING

from fallax.registry.local import local_analyzer, local_thread_analyzer

if TYPE_CHECKING:
    from fallax.registry.service import Registry

__all__ = ["Registry", "local_analyzer", "local_thread_analyzer"]


def __getattr__(name: str) -> type[Registry]:
    # `fallax check` imports this package, and should not pay for SQLAlchemy.
    if name != "Registry":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fallax.registry.service import Registry

    return Registry
