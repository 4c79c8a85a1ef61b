import gc
import os
from datetime import date
from pathlib import Path
from unittest import mock

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.db.models.signals import post_migrate
from django.test import Client as Browser

from tests import build, commands, databases
from therapy.accounts.models import Clinic, Role
from therapy.catalog.models import Skill
from therapy.catalog.services import load_seeds
from therapy.site.static_files import StaticFiles

# Slow, and other tests make the same queries.
_ONE_DATABASE_WILL_DO = (
    *(f"tests/reports/test_{name}" for name in ("paper", "text", "editions")),
    "tests/site/test_demo_time",
    "tests/oversight/test_coverage.py::test_no_response",
)


def pytest_addoption(parser):
    parser.addoption(
        "--database-tests",
        action="store_true",
        help="only the tests that a second database could change, and few browser tests",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: reads or damages SQLite's own file")
    config.addinivalue_line("markers", "both_databases: also chosen by --database-tests")


def pytest_sessionstart():
    gc.set_threshold(10_000)  # as the command does
    # Deftdeck uses neither, and Django would make them again after every browser test.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


def pytest_collection_modifyitems(config, items):
    if databases.POSTGRESQL:
        for item in filter(_needs_sqlite, items):
            item.add_marker(pytest.mark.skip("about SQLite's own file"))
    if os.environ.get("CI"):
        # On two busy cores a browser now and then misses a deadline. The log names any that did.
        for item in filter(_drives_a_browser, items):
            item.add_marker(pytest.mark.flaky(reruns=1))
    if config.getoption("--database-tests"):
        config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
        items[:] = filter(_uses_database, items)


def pytest_sessionfinish():
    if databases.POSTGRESQL:
        databases.drop_all()


def _needs_sqlite(item):
    starts_commands = _starts_commands(item)
    opens_its_file = starts_commands and hasattr(item.module, "sqlite3")
    return bool(opens_its_file or item.get_closest_marker("sqlite_only"))


def _starts_commands(item):
    imported = vars(getattr(item, "module", item)).values()
    return any(each is commands.deftdeck or each is commands.COMMAND for each in imported)


def _drives_a_browser(item):
    return bool({"browser", "webkit"} & set(item.nodeid.split("/")))


def _uses_database(item):
    if item.get_closest_marker("both_databases"):
        return True
    if item.nodeid.startswith(_ONE_DATABASE_WILL_DO):
        return False
    if _needs_sqlite(item) or _drives_a_browser(item):
        return False
    fixtures = {"db", "transactional_db"} & set(item.fixturenames)
    return bool(fixtures or item.get_closest_marker("django_db") or _starts_commands(item))


@pytest.fixture(scope="session", autouse=True)
def static_files_as_in_production():
    """The live server would answer for them itself, uncompressed and ahead of all middleware."""
    with mock.patch.object(StaticFilesHandler, "_should_handle", return_value=False):
        yield


@pytest.fixture(scope="session", autouse=True)
def static_files_listed_once():
    """Each test client loads the middleware again, which would look at every file again."""
    listed = StaticFiles().files

    def use_the_list(middleware):
        middleware.files = listed

    with mock.patch.object(StaticFiles, "add_files_from_finders", use_the_list):
        yield


@pytest.fixture
def shared():
    """The design's sample files. They are not part of the project, so their tests may skip."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture
def clinic(db):
    if not Skill.objects.exists():  # a browser test has emptied the database
        load_seeds()
    return Clinic.objects.create(name="Test Clinic", time_zone="America/New_York")


@pytest.fixture
def owner(clinic):
    return build.user("owner", full_name="Test Therapist", credentials="OTR/L")


@pytest.fixture
def assistant(owner):
    return build.user("assistant", role=Role.ASSISTANT, supervisor=owner)


@pytest.fixture
def outsider(clinic):
    return build.user("outsider")


@pytest.fixture
def admin(clinic):
    return build.user("admin", role=Role.ADMIN)


@pytest.fixture
def child(owner, assistant):
    return build.child(
        [owner, assistant], "Zoë", "O'Neil", external_id="004512", birth_date=date(2017, 3, 4)
    )


@pytest.fixture
def goal(owner, child):
    return build.goal(owner, child)


@pytest.fixture
def visit(owner, child):
    """The child's part in a session that is running now."""
    return build.running_visit(owner, child)


@pytest.fixture
def signed_in():
    def sign_in(user):
        browser = Browser()
        browser.force_login(user)
        return browser

    return sign_in
