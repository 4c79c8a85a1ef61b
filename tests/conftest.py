from datetime import date
from pathlib import Path

import pytest
from django.test import Client as Browser

from tests import build
from therapy.accounts.models import Clinic, Role
from therapy.catalog.models import Skill
from therapy.catalog.services import load_seeds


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
