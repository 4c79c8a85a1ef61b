import csv
import json
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from tests import build
from tests.audit.records import rows
from tests.jobs.fetching import made
from therapy.audit import queries
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent

TRAIL = "/clinic/audit/"


@pytest.fixture
def admins(signed_in, admin):
    return signed_in(admin)


def actions(admins, **query):
    return [line.event.action for line in admins.get(TRAIL, query).context["lines"]]


def test_the_trail_is_filtered_by_user_child_kind_and_the_clinics_dates(
    admins, owner, outsider, child, monkeypatch
):
    other = build.child([outsider], "Other")
    with monkeypatch.context() as patch:
        # Late on March 2 in New York.
        patch.setattr(timezone, "now", lambda: datetime(2020, 3, 3, 4, 59, tzinfo=UTC))
        audit.record(owner, "report.print", child.pk)
    audit.record_list(owner, "today.view", [child, other])
    audit.record(outsider, "goal.edit", other.pk, fields=["due_on"])
    audit.record(None, "user.sign_in_failed", tried=owner.pk, address="10.0.0.9")
    assert actions(admins, child=child.pk) == ["today.view", "client.add", "report.print"]
    assert actions(admins, user=owner.pk) == ["user.sign_in_failed", "today.view", "report.print"]
    assert actions(admins, kind="change", child=other.pk) == ["goal.edit", "client.add"]
    assert actions(admins, kind="print") == ["report.print"]
    assert actions(admins, start="2020-03-02", end="2020-03-02") == ["report.print"]
    assert actions(admins, start="2020-03-03", end="2020-03-03") == []
    page = admins.get(TRAIL).text
    for words in ("Someone, as Test Therapist", "from 10.0.0.9", "Changed a goal", "2 children"):
        assert words in page


def test_a_bad_filter_is_explained_and_shows_nothing(admins, child):
    for query, words in (
        ({"start": "2026-03-02", "end": "2026-03-01"}, "before the first"),
        ({"end": "9999-12-31"}, "Check the year"),
        ({"child": "nobody"}, "names no child"),
        ({"user": "nobody"}, "valid"),
    ):
        for page in (admins.get(TRAIL, query), admins.post(f"{TRAIL}export/", query_params=query)):
            assert page.status_code == 400 and words in page.text and "Zoë" not in page.text
    assert admins.get(TRAIL, {"before": "9" * 40}).status_code == 200


def test_pages_neither_skip_nor_repeat_entries_of_one_moment(admins, owner, child):
    events = audit.record_each(owner, "report.print", [(child.pk, {})] * 120)
    seen, query = [], {"kind": "print"}
    while query.get("before", True):
        page = admins.get(TRAIL, query).context
        seen += [line.event.sequence for line in page["lines"]]
        query["before"] = page["older"]
    assert seen == [each.sequence for each in reversed(events)]


def test_the_export_is_whole_safe_recorded_and_checkable_by_itself(admins, owner, monkeypatch):
    monkeypatch.setattr(queries, "_EXPORT_BATCH", 2)
    children = [build.child([owner], name) for name in ("=HYPERLINK(1)", "Zoë")]
    audit.record_each(owner, "client.view", [(children[1].pk, {})] * 3)
    audit.record_list(owner, "today.view", children)
    lines = list(csv.DictReader(made(admins, f"{TRAIL}export/").decode("utf-8-sig").splitlines()))
    assert [int(line["sequence"]) for line in lines] == list(range(1, 8))
    assert [line["child"] for line in lines[:2]] == ["'=HYPERLINK(1)", "Zoë"]
    assert set(lines[5]["listed_client_ids"].split()) == {str(each.pk) for each in children}
    assert (lines[6]["user"], lines[6]["what"]) == ("admin", "Exported the audit trail")
    for line in lines:
        ids = [line["at"], line["user_id"] or None, line["action"], line["client_id"] or None]
        rest = [line["listing"], json.loads(line["detail"]), line["previous_digest"]]
        assert digest_of([int(line["sequence"]), *ids, *rest]) == line["digest"]
    only_hers = made(admins, f"{TRAIL}export/?child={children[1].pk}&kind=view").decode()
    assert (only_hers.count("Zoë"), only_hers.count("\n"), only_hers[0]) == (3, 4, "\ufeff")


def test_who_saw_a_child_counts_lists_backups_and_refusals(admins, owner, outsider, admin):
    audit.record(admin, "backup.download")
    child, other = build.child([owner], "Ana"), build.child([owner], "Ben")
    audit.record_list(owner, "today.view", [child, other])
    for action in ("client.view", "goal.view", "goal.edit", "report.print"):
        audit.record(owner, action, child.pk)
    audit.record(owner, "client.view", other.pk)
    audit.record(outsider, "access.refused", child.pk)
    audit.record(admin, "backup.download")
    page = admins.get(f"{TRAIL}children/{child.pk}/")
    columns = ("in_lists", "opened", "changed", "taken_out", "refused")
    assert [
        (row["name"], row["is_on_team"], *(getattr(row["did"], name) for name in columns))
        for row in page.context["rows"]
    ] == [
        ("admin", False, 0, 0, 0, 1, 0),
        ("outsider", False, 0, 0, 0, 0, 1),
        ("Test Therapist", True, 1, 2, 1, 1, 0),
        ("The command line", False, 0, 0, 1, 0, 0),
    ]
    assert "Ben" not in admins.post(f"{TRAIL}children/", {"words": "ana"}).text


def test_the_check_gives_a_mark_and_holds_the_trail_to_it(admins, child):
    url = f"{TRAIL}check/"
    page = admins.post(url, follow=True)
    mark = page.context["run"].head
    assert "No damage found" in page.text and mark in page.text
    assert "by admin: no damage found" in admins.get(url).text
    assert "four groups" in admins.post(url, {"noted": mark[:-1]}).text
    rows(AuditEvent, pk=1).update(digest="0" * 64)
    page = admins.post(url, {"noted": mark}, follow=True)
    assert "Damage found in 2 places" in page.text and "not the entry that was noted" in page.text
