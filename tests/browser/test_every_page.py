"""Every page: axe, 44 px controls, a phone's width, 200% zoom and the Tab key."""

from tests import build
from tests.browser.checks import AXE, PORTRAIT, axe_faults, small_controls
from tests.browser.playing import start_playing
from tests.browser.reach import reach_faults
from tests.config.access_rules import RULES
from tests.config.routes import records_of, routes
from tests.play.tables import set_up_url
from therapy.accounts.models import Role, User
from therapy.clients.services import set_archived
from therapy.jobs.models import Job

NOT_PAGES = {"health", "in-use", "offline-day", "session-state", "play-lock", "job-file"}
# These lead elsewhere from here. Each is opened in the course of its own flow.
STEPS = {"first-run", "login-code", "choose-password", "authenticator", "play-board"}
STEPS |= {"backup-restore"}
REPORTS = {"report-write", "report-preview", "report-page", "report-sessions"}
FAULTY = """
<div class="card" role="button">Not for Tab</div>
<a href="#" id="ringless">No ring</a> <a href="#" id="covered">Covered</a> <input>
<pre>{}</pre>""".format("wide " * 40)


def pages():
    for route in routes():
        is_a_file = "." in route.pattern
        if (route.name, "GET") in RULES and not is_a_file and route.name not in NOT_PAGES | STEPS:
            yield route


def faults_of(page):
    page.set_viewport_size(PORTRAIT)
    small = [f"too small: {each}" for each in small_controls(page)]
    return small + reach_faults(page) + axe_faults(page)


def test_every_page_suits_axe_zoom_and_the_keyboard(sign_in, owner, child, goal, visit):
    owner.role = Role.ADMIN
    owner.save()
    records = records_of(owner, child, goal, visit)
    records["child-erase.child_id"] = gone = build.child([owner], "Bao")
    set_archived(user=owner, client=gone, archived=True)
    # The usual job leads on to its result. This one has a file, and so a page of its own.
    records["job.job_id"] = Job.objects.create(
        user=owner, role=owner.role, state="done", title="Export", file_name="a.csv", back_url="/"
    )
    page = sign_in(owner)
    page.add_init_script(AXE)

    assert page.goto("/nowhere/").status == 404
    found = [f"not-found {fault}" for fault in faults_of(page)]
    page.evaluate("html => document.querySelector('main').innerHTML = html", FAULTY)
    page.evaluate("ringless.style.outline = 'none'; covered.style.clipPath = 'inset(50%)'")
    planted = "\n".join(faults_of(page))
    for fault in ("too small", "sideways", "by Tab", "shows no focus", "out of sight", "axe label"):
        assert fault in planted

    period = "?kind=progress&edition=clinical&start=2025-09-01&end=2030-01-01"
    for route in pages():
        url = route.url(records) + (period if route.name in REPORTS else "")
        # Only someone with no PIN is asked to choose one.
        pin_hash = "" if route.name == "choose-pin" else owner.pin_hash
        User.objects.filter(pk=owner.pk).update(pin_hash=pin_hash)
        if (status := page.goto(url).status) != 200 or url not in page.url:
            found.append(f"{route.name} answers {status} at {page.url}")
            continue
        if route.name == "session":
            page.wait_for_selector(".log-card")
        found += [f"{route.name} {fault}" for fault in faults_of(page)]
    # A board comes last, since it locks the device.
    page.goto(set_up_url(visit, "sort"))
    start_playing(page)
    found += [f"play-board {fault}" for fault in faults_of(page)]
    assert not found, "\n".join(found)
