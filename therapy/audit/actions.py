"""Every action of the trail in plain words, by kind. A test fails if one is missing."""

from django.db import models
from django.utils.translation import gettext_lazy as _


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
        "sample.view": _("Saw work samples"),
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
        "workload.view": _("Saw their own workload"),
        "minutes.view": _("Saw the minutes owed"),
        "reports.view": _("Saw the reports that are due"),
        "report_period.view": _("Saw a report period"),
        "elsewhere.view": _("Saw what there is to enter elsewhere"),
        "care_teams.view": _("Saw the care teams"),
        "audit.view": _("Saw the audit trail"),
    },
    Kind.CHANGE: {
        "client.add": _("Added the child"),
        "client.edit": _("Changed the child’s details"),
        "client.archive": _("Archived the record"),
        "client.restore": _("Took the record out of the archive"),
        "client.access": _("Changed the access options"),
        "review.held": _("Recorded a plan review or re-evaluation as held"),
        "review.undo": _("Took back a plan review or re-evaluation"),
        "care_team.join": _("Put a colleague on the care team"),
        "cover.begin": _("Had a colleague cover for a time"),
        "cover.end": _("Ended a colleague’s cover early"),
        "care_team.leave": _("Took a colleague off the care team"),
        "goal.add": _("Added a goal"),
        "goal.edit": _("Changed a goal"),
        "goal.delete": _("Deleted a goal that had no results"),
        "goal.criterion": _("Changed a goal’s criterion"),
        "goal.criterion_remove": _("Removed a goal’s criterion"),
        "goal.translate": _("Translated a goal’s words"),
        "goal.phase": _("Added a phase to a goal"),
        "goal.phase_remove": _("Removed a phase from a goal"),
        "goal.state": _("Closed or reopened a goal"),
        "goal.baseline": _("Chose a goal’s baseline"),
        "bank.save": _("Saved a goal to their bank"),
        "bank.remove": _("Removed a goal from their bank"),
        "session.start": _("Started a session"),
        "session.join": _("Added a tablet’s session to a running one"),
        "session.pause": _("Paused a session"),
        "session.pause_change": _("Changed the times of a pause"),
        "session.pause_remove": _("Removed a pause"),
        "session.resume": _("Resumed a session"),
        "session.end": _("Ended a session"),
        "session.reopen": _("Reopened a session"),
        "session.edit": _("Changed a session’s details"),
        "visit.taps": _("Recorded a visit’s results"),
        "visit.missed": _("Recorded a missed session"),
        "visit.attendance": _("Changed a visit’s attendance"),
        "visit.replaced": _("Replaced an absence with the visit that took place"),
        "visit.restored": _("Brought back an absence that a visit had replaced"),
        "visit.date": _("Changed a visit’s date"),
        "visit.times": _("Changed a visit’s times"),
        "visit.lock": _("Locked a visit by signing"),
        "visit.void": _("Voided or removed a visit"),
        "sample.add": _("Added a work sample"),
        "sample.late": _("Added a work sample after the note was signed"),
        "sample.remove": _("Deleted a work sample"),
        "game.start": _("Started a game"),
        "game.end": _("Ended a game"),
        "note.edit": _("Wrote in a note"),
        "note.offer": _("Left text beside a colleague’s draft"),
        "note.settle": _("Settled two versions of a note"),
        "note.confirm_objective": _("Checked a note against its results"),
        "note.format": _("Changed a note’s format"),
        "note.timed": _("Changed a note’s timed minutes"),
        "note.sign": _("Signed a note"),
        "note.cosign": _("Co-signed a note"),
        "note.addendum": _("Added an addendum"),
        "note.void": _("Voided a signed note"),
        "report.draft": _("Wrote in a report"),
        "report.set_aside": _("Discarded a report’s draft or correction"),
        "report.finalize": _("Finalized a report"),
        "report.confirm": _("Said that a report stands although its records changed"),
        "report.withdraw": _("Withdrew a finalized report"),
        "report_period.add": _("Added a report period"),
        "report_period.edit": _("Changed a report period"),
        "report_period.remove": _("Removed a report period"),
        "elsewhere.tick": _("Ticked records as entered elsewhere"),
        "elsewhere.undo": _("Took back a tick for entered elsewhere"),
        "elsewhere.format": _("Changed their district’s columns or words"),
        "time.add": _("Logged other time"),
        "time.edit": _("Corrected other time"),
        "time.remove": _("Removed other time"),
        "mandate.add": _("Added a mandate"),
        "mandate.edit": _("Changed a mandate"),
        "mandate.end": _("Ended a mandate"),
        "mandate.remove": _("Removed a mandate"),
        "slot.add": _("Planned a session"),
        "slot.change": _("Changed a repeating session"),
        "slot.end": _("Ended a repeating session"),
        "slot.move": _("Moved a planned session"),
        "slot.cancel": _("Canceled a planned session"),
        "slot.restore": _("Put a planned session back"),
        "closure.add": _("Added to the school calendar"),
        "closure.remove": _("Removed from the school calendar"),
        "clinic.absence_rule": _("Chose whether a child’s absence is owed"),
        "roster.import": _("Imported a roster"),
        "goals.import": _("Imported goals"),
        "results.import": _("Imported past results"),
        "import.undo": _("Undid an import"),
        "activity.add": _("Added an activity"),
        "activity.edit": _("Changed an activity"),
        "activity.retire": _("Retired an activity"),
        "activity.restore": _("Brought an activity back"),
        "skill.add": _("Added a skill"),
        "skill.edit": _("Changed a skill"),
        "skill.retire": _("Retired a skill"),
        "skill.restore": _("Brought a skill back"),
        "clinic.set_up": _("Set up the clinic"),
        "clinic.edit": _("Changed the clinic’s settings"),
        "user.add": _("Added a user"),
        "user.edit": _("Changed a user"),
        "user.disable": _("Disabled a user"),
        "user.enable": _("Enabled a user"),
        "user.unlock": _("Ended a user’s lockout"),
        "user.handover": _("Handed over a caseload"),
        "user.reset_password": _("Reset a user’s password"),
        "user.reset_authenticator": _("Reset a user’s authenticator app"),
        "user.profile": _("Changed their own details"),
        "user.sign_out_elsewhere": _("Signed out their other devices"),
        "user.password": _("Changed their password"),
        "user.pin": _("Changed their PIN"),
        "user.authenticator_on": _("Set up an authenticator app"),
        "user.authenticator_off": _("Turned their authenticator app off"),
        "user.recovery_codes": _("Made new recovery codes"),
    },
    Kind.PRINT: {
        "report.print": _("Printed a report"),
        "report.reprint": _("Printed a finalized report"),
        "report.proof": _("Printed a draft to proofread"),
    },
    Kind.EXPORT: {
        "client.export": _("Exported the record"),
        "client.copy": _("Copied text from the record"),
        "elsewhere.sheet": _("Made a service sheet"),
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
