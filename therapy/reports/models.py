import hashlib
import uuid
from functools import cached_property

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.audit.models import AppendOnly
from therapy.clients.models import Client, Language
from therapy.reports.subject import Edition
from therapy.reports.wording import period_text

# A key in `Report.records` that no record has, so that the report is outdated until she checks it.
ANOTHER_EDITION = "another_edition"


class ReportPeriod(models.Model):
    """A quarter or term of one therapist's. A report belongs to it by having its dates."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.PROTECT, related_name="report_periods")
    name = models.CharField(_("name"), max_length=80)
    starts_on = models.DateField(_("first day"))
    ends_on = models.DateField(_("last day"))
    due_on = models.DateField(_("reports are due on"))
    # Empty for all of her children.
    school = models.CharField(_("school"), max_length=150, blank=True)

    class Meta:
        ordering = ["-ends_on", "name"]
        constraints = [
            models.CheckConstraint(
                condition=Q(ends_on__gte=F("starts_on"), due_on__gte=F("starts_on")),
                name="report_period_runs_forward",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("report-period", args=[self.pk])

    @property
    def text(self) -> str:
        return period_text(self.starts_on, self.ends_on)


class ReportQuerySet(models.QuerySet["Report"]):
    def current(self) -> "ReportQuerySet":
        return self.filter(withdrawn_at=None)

    def in_force(self) -> "ReportQuerySet":
        return self.current().filter(Exists(ReportVersion.objects.filter(report=OuterRef("pk"))))

    def with_versions(self) -> "ReportQuerySet":
        """Without their contents, which are large."""
        versions = ReportVersion.objects.defer("wording", "html", "pdf")
        return self.prefetch_related(models.Prefetch("versions", versions))


class Report(models.Model):
    """One edition of a child's report, with its own words. Finalizing it adds a version."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.ForeignKey(Client, models.PROTECT, related_name="reports")
    edition = models.CharField(max_length=20, choices=Edition, default=Edition.FAMILY)
    # Those of its latest version, once it has one.
    starts_on = models.DateField()
    ends_on = models.DateField()
    # See `ReportWording`.
    wording = models.JSONField()
    # False from finalizing until she begins a correction.
    is_open = models.BooleanField(default=True)
    revision = models.PositiveIntegerField(default=0)
    # By box, the open page that typed in it last and the count of that save.
    typed_by = models.JSONField(default=dict)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField()
    # Digests of the records that she finalized, or last confirmed. See `week.outdated`.
    records = models.JSONField(null=True)
    # A withdrawn report is kept for good, and leaves its dates free for another.
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_because = models.TextField(blank=True)

    objects = ReportQuerySet.as_manager()

    # Not stored: `week.outdated.check` sets it.
    is_outdated = False

    class Meta:
        ordering = ["-ends_on", "-starts_on", "-edition"]
        constraints = [
            models.UniqueConstraint(
                fields=["client", "starts_on", "ends_on", "edition"],
                condition=Q(withdrawn_at=None),
                name="one_edition_for_the_dates",
            ),
            models.CheckConstraint(
                condition=Q(ends_on__gte=F("starts_on")), name="report_runs_forward"
            ),
        ]

    def __str__(self) -> str:
        return period_text(self.starts_on, self.ends_on)

    def get_absolute_url(self) -> str:
        query = {"start": str(self.starts_on), "end": str(self.ends_on), "edition": self.edition}
        return reverse("report-write", args=[self.client_id], query=query)

    @cached_property
    def history(self) -> list["ReportVersion"]:
        """Newest first."""
        versions = [] if self._state.adding else self.versions.all()
        return sorted(versions, key=lambda each: -each.number)

    @property
    def latest(self) -> "ReportVersion | None":
        return self.history[0] if self.history else None

    @property
    def another_edition_changed(self) -> bool:
        return ANOTHER_EDITION in (self.records or ())

    @property
    def outdated_tag(self) -> str:
        is_edition = self.another_edition_changed
        return str(_("Another edition changed") if is_edition else _("Records changed"))


class ReportVersion(AppendOnly):
    """A finalized report. Its id is that of the page it came from, so a double tap makes one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    report = models.ForeignKey(Report, models.PROTECT, related_name="versions")
    edition = models.CharField(max_length=20, choices=Edition)
    language = models.CharField(max_length=10, choices=Language, default=Language.ENGLISH)
    starts_on = models.DateField()
    ends_on = models.DateField()
    # The id that its seal gives its report, from when all editions shared one.
    sealed_report_id = models.UUIDField(null=True, editable=False)
    number = models.PositiveSmallIntegerField()
    reason = models.TextField(blank=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=210)
    at = models.DateTimeField()
    # The period's last day, or the day of finalizing if that came first.
    covers_until = models.DateField()
    digest = models.CharField(max_length=64)
    wording = models.JSONField()
    # Whether she was asked about each name of another child. If not, they print hidden.
    is_screened = models.BooleanField(default=False, editable=False)
    html = models.TextField()
    pdf = models.BinaryField()

    class Meta:
        ordering = ["-at", "-number"]
        constraints = [
            models.UniqueConstraint(
                fields=["report", "edition", "number"], name="report_versions_are_in_order"
            ),
            models.CheckConstraint(
                condition=Q(number=1, reason="") | (Q(number__gt=1) & ~Q(reason="")),
                name="correction_has_reason",
            ),
        ]

    def __str__(self) -> str:
        return f"Report version {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("report-version", args=[self.pk])

    @property
    def dates_text(self) -> str:
        return period_text(self.starts_on, self.ends_on)

    @property
    def is_in_force(self) -> bool:
        return not (self.replacement or self.report.withdrawn_at)

    @property
    def replacement(self) -> "ReportVersion | None":
        latest = self.report.history[0]
        return latest if latest.number > self.number else None

    @property
    def is_intact(self) -> bool:
        return hashlib.sha256(self.pdf).hexdigest() == self.digest
