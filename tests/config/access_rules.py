"""Who may use each route, and by which methods. A route that is not here fails test_access.py.

A rule gives what owner, assistant, outsider and admin get: OK, or the status of the refusal.
The owner and her assistant are the child's care team. A route that takes GET takes HEAD.
"""

from typing import NamedTuple

OK = None


class Rule(NamedTuple):
    owner: int | None
    assistant: int | None
    outsider: int | None
    admin: int | None
    needs_sign_in: bool = True


PUBLIC = Rule(OK, OK, OK, OK, needs_sign_in=False)
ONLY_WITH_LAN = Rule(404, 404, 404, 404, needs_sign_in=False)
ANY_USER = Rule(OK, OK, OK, OK)
PLANNERS = Rule(OK, 403, OK, OK)
CARE_TEAM = Rule(OK, OK, 404, 404)
TEAM_PLANNERS = Rule(OK, 403, 404, 404)
HER_OWN = Rule(OK, 404, 404, 404)
AUTHOR_OR_ADMIN = Rule(OK, 403, 403, OK)
ADMINS = Rule(403, 403, 403, OK)
ADMINS_UNSEEN = Rule(404, 404, 404, OK)

_TABLE = {
    (PUBLIC, "GET"): "health service-worker offline-today offline-session tablet",
    (ONLY_WITH_LAN, "GET"): "tablet-authority",
    (PUBLIC, "GET POST"): "first-run backup-restore login login-code",
    (PUBLIC, "POST"): "unlock try-demo",
    (
        ANY_USER,
        "GET",
    ): """today session-new offline-day offline-children play-lock schedule schedule-week
        workload consult-choose
        minutes catalog activity skill printables deck-pdf deck-with-backs-pdf mat-pdf
        rule-sheet-pdf every-rule-sheet-pdf to-enter jobs tablet-it""",
    (ANY_USER, "GET POST"): """district-columns services
        in-use account choose-password choose-pin authenticator
        time-add
        authenticator-set-up caseload session-earlier phrases slot-add
        schedule-plan slot-add-once closures
        close-day""",
    (ANY_USER, "POST"): """entered-many entered-undo logout sync play-leave play-sign-out
        calendar-clear""",
    (PLANNERS, "GET"): "reports roster-template results-template",
    (PLANNERS, "GET POST"): """district-words
        client-add activity-add skill-add report-period-add roster-import
        school-year calendar-year goals-import results-import export""",
    (CARE_TEAM, "GET"): """home-sheet home-sheet-pdf
        client client-visits session session-state data-sheet-pdf report
        report-pdf report-page report-sessions report-version report-version-pdf play-measures
        mandates goal session-imported play-board sample sample-picture sample-thumbnail
        goal-samples""",
    (CARE_TEAM, "GET POST"): "consult-add child-time-add absence-add note play-setup play-access",
    (CARE_TEAM, "POST"): """absence-remove play-actions play-again play-sound sample-remove
        visit-entered copied""",
    (TEAM_PLANNERS, "GET"): """goal-bank report-preview report-preview-pdf annual-review
        present-levels-pdf""",
    (TEAM_PLANNERS, "GET POST"): """present-levels assessment-add assessment goal-continue
        client-discharge client-edit goal-add goal-build goal-edit goal-translations
        report-write statements
        mandate-add
        mandate-edit mandate-end export-child client-review client-reevaluation""",
    (TEAM_PLANNERS, "POST"): """goal-continue-undo client-restore goal-baseline goal-state
        goal-change-undo
        goal-phase-remove goal-delete
        goal-bank-save goal-bank-remove mandate-remove goal session-imported
        report-withdraw report-confirm""",
    (HER_OWN, "GET"): """report-period job job-file audit-checked
        report-finalize-all""",
    (
        HER_OWN,
        "GET POST",
    ): "time-edit slot-change slot-end occurrence report-period-edit import-undo",
    (HER_OWN, "POST"): """time-remove absence-undo phrase-remove closure-remove
        closure-missed closure-holiday occurrence-cancel
        occurrence-undo occurrence-missed report-period-remove report-proof-all
        report-period-print job-cancel
        report-finalize-one""",
    (AUTHOR_OR_ADMIN, "GET POST"): "activity-edit skill-edit",
    (AUTHOR_OR_ADMIN, "POST"): "activity-retire activity-restore skill-retire skill-restore",
    (ADMINS, "GET"): "audit",
    (ADMINS, "GET POST"): """clinic clinic-settings user-add audit-check audit-children
        backup-download backup-place backup-sheet""",
    (ADMINS, "POST"): "absence-rule audit-export",
    (ADMINS_UNSEEN, "GET"): "audit-child",
    (ADMINS_UNSEEN, "GET POST"): "user user-caseload user-handover child-erase",
    (ADMINS_UNSEEN, "POST"): """user-disable user-enable user-unlock user-reset-password
        user-reset-authenticator user-end-cover""",
}
# By route and method.
RULES = {
    (name, method): rule
    for (rule, methods), names in _TABLE.items()
    for name in names.split()
    for method in methods.replace("GET", "GET HEAD").split()
}

# Everything else leads back to the board.
OPEN_IN_CHILD_MODE = {
    *("health", "service-worker", "offline-today", "offline-session", "sync"),
    *("play-board", "play-actions", "play-again", "play-sound"),
    *("play-lock", "play-leave", "play-sign-out"),
}
# With a session in front of her. Everything else that needs a sign-in answers 423.
OPEN_WHEN_IDLE = {
    *("sync", "logout", "session", "session-state", "play-setup", "play-access"),
    *("sample-picture", "sample-thumbnail"),
    *("play-lock", "play-leave", "play-sign-out"),
}
