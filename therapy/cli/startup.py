"""Starts Django on a data folder."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from therapy.backup import policy
from therapy.backup.errors import BackupError, Trouble, explain, trouble_behind
from therapy.cli.errors import BadInput
from therapy.config import data_folder
from therapy.files import keep_temporary_files_in


def open_database(data_dir: str | None, *, demo: bool = False) -> None:
    """Creates or migrates the database, and sets the clinic's time zone for this thread."""
    from django.core.management import call_command
    from django.utils import timezone

    folder = data_folder.locate(data_dir, demo=demo)
    start_django(folder)
    keep_temporary_files_in(folder)

    from therapy.accounts.models import Clinic
    from therapy.config import shared_key

    with _refusing(folder):
        policy.dailies_kept()  # a mistyped setting is refused now, not found out at midnight
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        shared_key.adopt()
        timezone.activate(Clinic.load().zone)


def open_as_it_is(data_dir: str | None) -> bool:
    """Creates and migrates nothing. False if the database is an earlier release's.

    BadInput if there is none, or it is a newer release's. A file that is too damaged to read raises
    Django's `DatabaseError`.
    """
    folder = data_folder.locate(data_dir)
    nothing = BadInput(f"there is no database {_place(folder)}")
    if not os.environ.get("DATABASE_URL") and not (folder / data_folder.DATABASE).exists():
        raise nothing
    start_django(folder)

    from django.db import connections
    from django.db.migrations.executor import MigrationExecutor

    from therapy.backup import schema

    executor = MigrationExecutor(connections["default"])
    if not (applied := schema.applied(executor.loader)):
        raise nothing
    with _refusing(folder):
        schema.refuse_newer(executor.loader, applied, "the database")
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def start_django(folder: Path) -> None:
    import django

    os.environ[data_folder.DATA_DIR_VARIABLE] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "therapy.config.settings"
    with _refusing(folder):
        django.setup()


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError
    from django.db import DatabaseError

    try:
        yield
    except FileExistsError as error:
        raise BadInput(f"the data folder {folder} is a file, not a folder") from error
    except OSError as error:
        raise BadInput(f"cannot use the data folder {folder}: {explain(error)}") from error
    except (BackupError, CommandError, ImproperlyConfigured) as error:
        raise BadInput(str(error)) from error
    except (DatabaseError, sqlite3.Error, ValueError) as error:
        # Only the driver can say whether it was the address, the name or the password.
        cause = error if trouble_behind(error) is Trouble.UNREACHABLE else explain(error)
        raise BadInput(f"cannot open the database {_place(folder)}: {cause}") from error


def _place(folder: Path) -> str:
    return "at DATABASE_URL" if os.environ.get("DATABASE_URL") else f"in {folder}"
