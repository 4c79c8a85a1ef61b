"""Every action of the trail in plain words, by kind. A test fails if one is missing."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from therapy.oversight.changes import CHANGES

__all__ = ["ABOUT_EVERYONE", "WORDS", "Kind", "actions_of", "kind_of", "words_for"]


class Kind(models.TextChoices):
    VIEW = "view", _("Opened a record")
    LIST = "list", _("Saw a list")
    CHANGE = "change", _("Changed something")
    PRINT = "print", _("Printed")
    EXPORT = "export", _("Exported")
    SIGN_IN = "sign_in", _("Signed in or out")
    REFUSED = "refused", _("Was refused")
    OVERSIGHT = "oversight", _("Audited or erased")


# With no child named, these may hold any of them.
ABOUT_EVERYONE = ("backup.make", "backup.download", "audit.export")

WORDS = {
    Kind.VIEW: {
        "client.view": _("Opened the record"),
        "client.access_view": _("Opened the access options"),
        "goal.view": _("Opened a goal"),
        "session.view": _("Opened a session"),
        "note.view": _("Opened a signed note"),
        "game.set_up": _("Opened a game’s set-up"),
        "game.board": _("Opened a game"),
        "game.view": _("Opened a game’s measures"),
        "mandates.view": _("Opened the mandates"),
        "report.view": _("Opened a report"),
        "offline.view": _("Kept the record on a tablet, for use with no network"),
    },
    Kind.LIST: {
        "today.view": _("Saw Today"),
        "caseload.view": _("Saw the caseload"),
        "client.list": _("Saw a list of children"),
        "schedule.view": _("Saw the schedule"),
        "minutes.view": _("Saw the minutes owed"),
        "reports.view": _("Saw the reports that are due"),
        "report_period.view": _("Saw a report period"),
        "care_teams.view": _("Saw the care teams"),
        "audit.view": _("Saw the audit trail"),
    },
    Kind.CHANGE: CHANGES,
    Kind.PRINT: {
        "report.print": _("Printed a report"),
        "report.reprint": _("Printed a finalized report"),
        "report.proof": _("Printed a draft to proofread"),
    },
    Kind.EXPORT: {
        "client.export": _("Exported the record"),
        "records.export": _("Made an export"),
        "backup.make": _("Made a backup of every record"),
        "backup.download": _("Downloaded a backup of every record"),
        "audit.export": _("Exported the audit trail"),
    },
    Kind.SIGN_IN: {
        "user.sign_in": _("Signed in"),
        "user.sign_out": _("Signed out"),
        "user.resume": _("Unlocked an idle screen"),
        "child_mode.enter": _("Handed the tablet to a child"),
        "child_mode.leave": _("Took the tablet back from a child"),
    },
    Kind.REFUSED: {
        "user.sign_in_failed": _("Failed to sign in"),
        "user.wrong_password": _("Typed a wrong password"),
        "user.wrong_pin": _("Typed a wrong PIN"),
        "child_mode.wrong_pin": _("Typed a wrong PIN in child mode"),
        "backup.refuse": _("Was refused a backup"),
        "access.refused": _("Asked for a record outside their caseload"),
        "access.forbidden": _("Asked for a page that their role does not allow"),
    },
    Kind.OVERSIGHT: {
        "audit.viewers": _("Looked at who saw the record"),
        "audit.verify": _("Checked the records"),
        "client.erase_view": _("Opened the page for erasing the record"),
        "client.erase": _("Erased the record"),
        "backup.restore": _("Restored a backup"),
    },
}
_KINDS = {action: kind for kind, words in WORDS.items() for action in words}


def kind_of(action: str) -> Kind:
    return _KINDS.get(action, Kind.CHANGE)


def actions_of(kind: Kind) -> list[str]:
    return list(WORDS[kind])


def words_for(action: str) -> str:
    return str(WORDS[kind_of(action)].get(action, action))
