"""The models in service."""

from fallax.registry.service import Registry

__all__ = ["Registry"]
