import re
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from tests import build
from therapy.accounts import services
from therapy.accounts.models import Role, User
from therapy.audit.models import AuditEvent
from therapy.cli.errors import BadInput
from therapy.cli.reset_user import reset
from therapy.notes.signing import sign_note

NEW = {"new_password": "all her own words", "again": "all her own words"}


@pytest.fixture
def manage(signed_in, admin):
    browser = signed_in(admin)

    def post(member, action="", **form):
        return browser.post(f"/clinic/users/{member.pk}/{action}", form, follow=True)

    post.browser = browser
    return post


def test_disabling_ends_every_sign_in_for_good_and_keeps_her_signature(
    manage, sign_in, owner, assistant, child, goal
):
    visit = build.past_visit(owner, child, date(2026, 3, 2), goal=goal, successes=4, trials=5)
    note = sign_note(user=owner, participant_id=visit.pk)
    tablet, in_a_drawer = sign_in("owner").client, sign_in("owner").client
    manage(owner, "disable/")
    assert tablet.get("/clients/").status_code == 302
    assert sign_in("owner").status_code == 200
    assert "Test Therapist, OTR/L" in sign_in("assistant").client.get(note.get_absolute_url()).text
    assert "Needs a supervisor" in manage.browser.get("/clinic/").text
    manage(owner, "enable/")
    assert in_a_drawer.get("/clients/").status_code == 302
    assert sign_in("owner").status_code == 302
    by_admin = AuditEvent.objects.filter(detail__member=str(owner.pk))
    assert [event.action for event in by_admin] == ["user.disable", "user.enable"]


def test_the_last_admin_stays(manage, admin, owner):
    services.disable(member=build.user("former", role=Role.ADMIN))
    assert "only admin" in manage(admin, username="admin", role="therapist").text
    assert "another admin" in manage(admin, "disable/").text
    with pytest.raises(ValidationError, match="only admin"):
        services.disable(member=admin)
    manage(owner, username="owner", role="admin")
    assert manage(admin, username="admin", role="therapist").status_code == 200
    assert manage.browser.get("/clinic/").status_code == 403


def test_supervision_stays_sensible(manage, owner, assistant, outsider):
    assert "another supervisor" in manage(owner, username="owner", role="assistant").text
    refused = manage(outsider, username="outsider", role="therapist", supervisor=owner.pk)
    assert "Only an assistant" in refused.text
    assert "taken" in manage(outsider, username="OWNER", role="therapist").text
    manage(assistant, username="assistant", role="assistant", supervisor=outsider.pk)
    assert outsider.assistants.get() == assistant
    manage(assistant, username="promoted", role="therapist", supervisor=outsider.pk)
    assert User.objects.filter(username="promoted", role="therapist", supervisor=None).exists()


def test_a_password_that_an_admin_knows_opens_no_record(manage, sign_in, owner, child):
    tablet = sign_in("owner").client
    given = manage(owner, "reset-password/").context["password"]
    assert tablet.get("/clients/").status_code == 302
    browser = sign_in("owner", given).client
    first_step = browser.get(child.get_absolute_url()).url
    assert "does not know" in browser.post(first_step, dict.fromkeys(NEW, given)).text
    browser.post(first_step, NEW)
    assert browser.get(child.get_absolute_url()).status_code == 200
    # It asks for no old password, so it must not work a second time.
    browser.post(first_step, dict.fromkeys(NEW, "a passer-by chose this"))
    assert sign_in("owner", NEW["again"]).status_code == 302


def test_reloading_a_reset_makes_no_other_password(manage, sign_in, owner):
    def form():
        page = manage.browser.get(f"/clinic/users/{owner.pk}/").text
        return dict(re.findall(r'name="(password_stamp)" value="(\w+)"', page))

    first = form()
    given = manage(owner, "reset-password/", **first).context["password"]
    browser = sign_in("owner", given).client
    assert manage(owner, "reset-password/", **first).context["password"] == given
    browser.post("/accounts/me/password/", NEW)
    assert "it was not reset" in manage(owner, "reset-password/", **first).text
    assert sign_in("owner", NEW["again"]).status_code == 302
    assert AuditEvent.objects.filter(action="user.reset_password").count() == 1
    another = manage(owner, "reset-password/", **form()).context["password"]
    assert another != given
    assert sign_in("owner", another).status_code == 302


def test_adding_a_user_twice_makes_one_user_with_one_password(manage, sign_in):
    form = {"username": "new", "role": "therapist", "new_password": "a first password"}
    for _time in range(2):
        manage.browser.post(reverse("user-add"), form)
    assert User.objects.filter(username="new").count() == 1
    assert sign_in("new", form["new_password"]).status_code == 302


def test_an_admin_sees_and_lifts_a_lockout(manage, sign_in, owner):
    for _try in range(5):
        sign_in("owner", "wrong")
    assert "Locked out" in manage.browser.get("/clinic/").text
    assert "Locked out" not in manage(owner, "unlock/").text
    assert sign_in("owner").status_code == 302


def test_hundreds_of_users_and_children_are_searched_and_paged(
    manage, owner, django_assert_max_num_queries
):
    User.objects.bulk_create(User(username=f"ot{n:03}", full_name=f"Née {n}") for n in range(300))
    for number in range(60):
        build.child([], f"Child{number:02}", school="North" if number else "South")
    with django_assert_max_num_queries(14):
        assert "11 to 20 of 302" in manage.browser.post("/clinic/", {"page": 2}).text
    found = manage.browser.post("/clinic/", {"words": "nee 299"}).context["page"]
    assert [user.username for user in found] == ["ot299"]
    with django_assert_max_num_queries(14):
        assert "51 to 60 of 60" in manage(owner, "children/", page=2).text
    [south] = manage(owner, "children/", page=1, school="South").context["page"]
    hers = manage(owner, "children/", page=1, clients=[south.pk], show="hers").context["page"]
    assert list(hers) == list(owner.clients.all()) == [south]


def test_the_command_line_lets_a_locked_out_admin_back_in(sign_in, admin, monkeypatch):
    User.objects.update(authenticator_key="A" * 32, is_active=False)
    for _try in range(5):
        sign_in("admin", "wrong")
    for name, password, enable, cause in (
        ("nobody", "brand new words", True, "Admins: admin"),
        ("\udcff", "brand new words", True, "no user"),
        ("admin", "brand new words", False, "--enable"),
        ("admin", "short", True, "too short"),
    ):
        monkeypatch.setenv("DEFTDECK_PASSWORD", password)
        with pytest.raises(BadInput, match=cause):
            reset(name, enable=enable)
    assert User.objects.get().authenticator_key
    monkeypatch.setenv("DEFTDECK_PASSWORD", "brand new words")
    assert "app is removed" in reset("Admin", enable=True)
    assert sign_in("admin", "brand new words").client.get("/clinic/").status_code == 200


def test_an_admin_sees_whose_password_has_expired(sign_in, later, owner, outsider):
    User.objects.filter(pk=owner.pk).update(role="admin")
    services.reset_password(member=outsider, password="from the admin", is_temporary=True)
    for days, marked in [(6, 0), (1, 1)]:
        later(days=days)
        page = sign_in(owner.username).client.get("/clinic/")
        assert page.text.count("Password expired") == marked


def test_a_password_that_was_handed_out_lasts_a_week(sign_in, later, owner, outsider):
    for member in (owner, outsider):
        services.reset_password(member=member, password="from the admin", is_temporary=True)
    User.objects.filter(pk=outsider.pk).update(password_expires_at=None)  # before the upgrade
    later(days=6)
    assert sign_in(owner.username, "from the admin").status_code == 302
    later(days=1)
    assert "has expired. Ask an admin" in sign_in(owner.username, "from the admin").text
    assert "expired" not in sign_in(owner.username, "a wrong guess").text
    assert sign_in(outsider.username, "from the admin").status_code == 302

    services.reset_password(member=owner, password="a second one", is_temporary=True)
    sign_in(owner.username, "a second one").client.post(reverse("choose-password"), NEW)
    later(days=30)
    assert sign_in(owner.username, NEW["new_password"]).status_code == 302
