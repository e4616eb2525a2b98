"""Open the database, bringing its schema up to date."""

from pathlib import Path

import alembic.command
import alembic.config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine
from sqlalchemy.exc import DatabaseError

from fallax.errors import SetupError


def open_database(home: Path) -> Engine:
    path = home / "fallax.db"
    # An error's message would otherwise quote the values, readers' text among them.
    engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
    config = alembic.config.Config()
    config.set_main_option("script_location", "fallax:storage/migrations")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with engine.begin() as connection:
            # Makes the upgrade atomic, and safe when two processes start together.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            alembic.command.upgrade(config, "head")
    except (OSError, DatabaseError) as error:
        raise SetupError(f"Could not open {path}: {getattr(error, 'orig', error)}") from error
    except CommandError as error:
        raise SetupError(f"{path} was written by a newer Fallax. Upgrade to open it.") from error
    return engine
