"""What the window reads from the records, and the one thing that it changes. Needs Django."""

from typing import Any

from django.utils import dateformat, timezone

from therapy.accounts.models import Clinic, Role, User
from therapy.backup.models import BackupStatus
from therapy.cli import reset_user
from therapy.cli.errors import BadInput
from therapy.clients.models import Client
from therapy.tablets import authority
from therapy.tablets.serving import Serving


def last_backup() -> tuple[str, bool]:
    """The words, and whether they are a warning."""
    status, clinic = BackupStatus.load(), Clinic.load()
    words = "No backup yet."
    if status.succeeded_at:
        at = timezone.localtime(status.succeeded_at, clinic.zone)
        day = "today" if at.date() == clinic.today() else dateformat.format(at, "D, M j, Y")
        words = f"Last backup: {day} at {dateformat.format(at, 'g:i A')}."
    if status.daily_failure:
        return f"{words} The latest one failed: {status.daily_failure}", True
    if status.second_failure:  # she sees this as she quits, which is the time to plug it in
        words += f" The second place is behind: {status.second_failure}."
    return words, bool(status.succeeded_at) and status.is_overdue


def for_tablets(serving: dict[str, Any]) -> tuple[str, str]:
    """Where a new tablet begins (blank with no network), and what to try or check after that."""
    started = Serving(**serving)
    urls = [started.first_url(host) for host in started.tablet_hosts()]
    lines = ["On the tablet, open the first of these that works:", *urls]
    if certificate := started.authority_certificate():
        lines += ["", "The tablet must show this SHA-256 fingerprint for the certificate:"]
        lines += authority.fingerprint_lines(certificate)
    return next(iter(urls), ""), "\n".join(lines)


def admins() -> list[str]:
    active = User.objects.filter(role=Role.ADMIN, is_active=True)
    return list(active.values_list("username", flat=True))


def has_children() -> bool:
    return Client.objects.exists()


def let_admin_back_in(password: str) -> str:
    """Whoever sits at the computer can do this, so it is only for an admin with nobody to ask."""
    if len(names := admins()) != 1:
        raise BadInput("ask another admin to reset your password, under Clinic")
    return reset_user.reset(names[0], from_window=password)
