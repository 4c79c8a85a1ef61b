"""Starts Django on a data folder."""

import os

from therapy.cli.errors import BadInput
from therapy.site import data_folder


def open_database(data_dir: str | None, *, demo: bool = False) -> None:
    """Creates or migrates the database, and sets the clinic's time zone for this thread."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command
    from django.db import DatabaseError
    from django.utils import timezone

    folder = data_folder.locate(data_dir, demo=demo)
    os.environ[data_folder.DATA_DIR_VARIABLE] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "therapy.site.settings"
    place = "at DATABASE_URL" if os.environ.get("DATABASE_URL") else f"in {folder}"
    try:
        django.setup()
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except FileExistsError as error:
        raise BadInput(f"the data folder {folder} is a file, not a folder") from error
    except OSError as error:
        raise BadInput(f"cannot use the data folder {folder}: {error.strerror}") from error
    except (DatabaseError, ImproperlyConfigured, ValueError) as error:
        raise BadInput(f"cannot open the database {place}: {error}") from error

    from therapy.accounts.models import Clinic

    timezone.activate(Clinic.load().zone)
