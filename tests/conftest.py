import gc
import os
import threading
import traceback
from datetime import date
from pathlib import Path
from unittest import mock

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.signals import got_request_exception
from django.db.models.signals import post_migrate
from django.test import Client as Browser

from tests import build, commands, databases
from tests.schedule import plans
from therapy.accounts.models import Clinic, Role
from therapy.catalog.models import Activity, Skill
from therapy.catalog.services import load_seeds
from therapy.config.middleware import StaticFiles

# Playwright's event loop stays in the test's thread, which Django mistakes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

# What writes plain SQL, takes locks, leans on constraints or moves data between databases.
_ON_BOTH_DATABASES = tuple(
    f"tests/{name}/"
    for name in (
        *("audit", "backup", "db", "erasure", "imports", "notes", "progress", "schedule"),
        *("sessions", "sync", "today", "verify"),
    )
)
# Slow, and other tests make the same queries.
_ONE_DATABASE_WILL_DO = (
    "tests/audit/test_coverage.py::test_no_response",
    "tests/imports/goals/test_goals.py::test_the_command_gives",
    "tests/imports/reading/",
    "tests/imports/results/test_layouts",
    "tests/sessions/test_visits_against_a_model",
)
# Too slow for every run. Each id matches from its start, and `--thorough` adds them.
_THOROUGH = (
    *(
        f"tests/browser/{name}"
        for name in (
            *("test_access_", "test_audit", "test_catalog", "test_colleagues", "test_goal"),
            *("test_main_job", "test_paper", "test_play_mashing", "test_play_measures"),
            *("test_report_page", "test_show_me", "test_times"),
            *("test_play_boards.py::test_the_largest", "test_play_boards.py::test_more"),
            *("test_play_boards.py::test_build", "test_report_week", "test_results_import"),
            "test_schedule.py::test_every_page",
            *("offline/test_late_child", "offline/test_thousand_taps"),
            "offline/test_trouble.py::test_an_upgrade",
        )
    ),
    "tests/demo/test_demo_time",
    "tests/goals/test_bank.py::test_every_entry",
    "tests/sessions/test_visits_against_a_model",
    "tests/webkit/test_webkit.py::test_every_board",
    "tests/webkit/test_webkit.py::test_sign_in",
)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also the longest tests")
    parser.addoption(
        "--database-tests",
        action="store_true",
        help="only the tests that a second database is most likely to change",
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
    if config.getoption("--database-tests"):
        _keep(config, items, _uses_database)
    # A test whose file or folder is named on the command line always runs.
    if config.args_source != config.ArgsSource.ARGS and not config.getoption("--thorough"):
        _keep(config, items, lambda item: not item.nodeid.startswith(_THOROUGH))


def _keep(config, items, is_wanted):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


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
    # Races and migrations need real commits, wherever their tests are.
    marker = item.get_closest_marker("django_db")
    if "transactional_db" in item.fixturenames or (marker and marker.kwargs.get("transaction")):
        return True
    uses_one = "db" in item.fixturenames or marker or _starts_commands(item)
    return bool(uses_one) and item.nodeid.startswith(_ON_BOTH_DATABASES)


@pytest.fixture(scope="session", autouse=True)
def static_files_listed_once():
    """Each test client loads the middleware again, which would look at every file again."""
    listed = StaticFiles().files

    def use_the_list(middleware):
        middleware.files = listed

    with mock.patch.object(StaticFiles, "add_files_from_finders", use_the_list):
        yield


class _LiveRequests:
    """Lets the live server work only while a test wants it."""

    def __init__(self):
        self.is_open, self._running, self._changed = False, 0, threading.Condition()

    def answer(self, application, environ, start_response):
        with self._changed:
            if not self.is_open:
                start_response("503 Service Unavailable", [])
                return []
            self._running += 1
        try:
            return application(environ, start_response)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def close(self):
        with self._changed:
            self.is_open = False
            assert self._changed.wait_for(lambda: not self._running, 60), "a request never ended"


@pytest.fixture(scope="session")
def live_requests():
    """Replaces the live server's outermost handler, which would serve static files uncompressed."""
    requests = _LiveRequests()

    def call(handler, environ, start_response):
        return requests.answer(handler.application, environ, start_response)

    with mock.patch.object(StaticFilesHandler, "__call__", call):
        yield requests


@pytest.fixture(autouse=True)
def requests_end_with_their_test(request, live_requests):
    """A closed page leaves requests running, which would meet the next test's database.

    A request that crashed fails the test, even if the page got over it.
    """
    if "live_server" not in request.fixturenames:
        yield
        return
    request.getfixturevalue("transactional_db")
    crashes = []

    def note_crash(**_details):
        crashes.append(traceback.format_exc())

    got_request_exception.connect(note_crash)
    live_requests.is_open = True
    yield
    live_requests.close()
    got_request_exception.disconnect(note_crash)
    assert not crashes, crashes[0]


@pytest.fixture(autouse=True)
def browsers_meet_a_wednesday_morning(request):
    """So that no browser test depends on the hour, the weekday or the year in which it is run."""
    with pytest.MonkeyPatch.context() as patch:
        if "live_server" in request.fixturenames:
            plans.set_clock(patch)
        yield


@pytest.fixture
def shared():
    """The design's sample files. They are not part of the project, so their tests may skip."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


_CATALOG_ROWS = {}


def _restock_the_catalog():
    """From the seeds once, then from a copy, which is ten times as quick."""
    for model, rows in _CATALOG_ROWS.items():
        model.objects.bulk_create(model(**row) for row in rows)
    if not _CATALOG_ROWS:
        load_seeds()
        links = Activity.skills.through
        _CATALOG_ROWS.update({model: list(model.objects.values()) for model in (Skill, Activity)})
        _CATALOG_ROWS[links] = list(links.objects.order_by("pk").values("activity_id", "skill_id"))


@pytest.fixture
def clinic(db):
    if not Skill.objects.exists():  # a browser test has emptied the database
        _restock_the_catalog()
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
