"""The names of the FALLAX_* variables."""

from dataclasses import fields

from fallax.settings import Settings

SERVER_VARIABLES = [f"FALLAX_{setting.name.upper()}" for setting in fields(Settings)]
