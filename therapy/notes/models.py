import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.audit.models import AppendOnly
from therapy.sessions.models import Participant, Service

LONGEST_TEXT = 50_000
# With whom and about what also print in a table.
LONGEST_CONSULT_LINE = 500


class NoteFormat(models.TextChoices):
    SOAP = "soap", _("SOAP")
    NARRATIVE = "narrative", _("Narrative")


class Section(models.TextChoices):
    WITH_WHOM = "with_whom", _("Consulted with")
    TOPIC = "topic", _("About")
    SUBJECTIVE = "subjective", _("Subjective")
    OBJECTIVE = "objective", _("Objective")
    ASSESSMENT = "assessment", _("Assessment")
    PLAN = "plan", _("Plan")


# What only a consult's note has, and what every note has.
CONSULT_SECTIONS = (Section.WITH_WHOM, Section.TOPIC)
SOAP = (Section.SUBJECTIVE, Section.OBJECTIVE, Section.ASSESSMENT, Section.PLAN)

# A narrative is the same four texts under plainer headings, so changing format loses nothing.
NARRATIVE_HEADINGS = {
    Section.SUBJECTIVE: _("Reported"),
    Section.OBJECTIVE: _("Results"),
    Section.ASSESSMENT: _("Note"),
    Section.PLAN: _("Plan"),
}
# A consult's format follows from its service, so a draft keeps her own in case that changes.
CONSULT_FORMAT = "consult"
HEADINGS = {
    NoteFormat.SOAP: {each: each.label for each in SOAP},
    NoteFormat.NARRATIVE: NARRATIVE_HEADINGS,
    CONSULT_FORMAT: {
        **{each: each.label for each in CONSULT_SECTIONS},
        **NARRATIVE_HEADINGS,
        Section.ASSESSMENT: _("Discussed"),
        Section.PLAN: _("Follow-up"),
    },
}


class Note(models.Model):
    """A visit's note as she types it. Once it has a `signature`, that is the note."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    participant = models.OneToOneField(Participant, models.PROTECT, related_name="note")
    format = models.CharField(max_length=10, choices=NoteFormat, default=NoteFormat.SOAP)
    # Only the sections that she has typed in; the others follow their suggestions.
    sections = models.JSONField(default=dict)
    # By section, "editor:count" of the save that wrote it.
    revisions = models.JSONField(default=dict)
    # Text from another tab or device that a save replaced, kept until she settles it.
    displaced = models.JSONField(default=list)
    # The suggested objective when she began to edit it: if that moves on, hers may be stale.
    objective_basis = models.TextField(blank=True)
    # Lines of {"code", "minutes", "visit_minutes"}; null until she changes the suggestion. Null
    # minutes are the rest of the visit. `visit_minutes` is its length when she typed them.
    timed = models.JSONField(null=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    is_imported = models.BooleanField(default=False)
    saved_at = models.DateTimeField()
    # Follows from its signatures. Kept, so that an index finds the few among ten years of notes.
    awaits_cosign = models.BooleanField(default=False, editable=False)

    class Meta:
        indexes = [
            models.Index(fields=["author", "saved_at"]),
            models.Index(fields=["id"], condition=Q(awaits_cosign=True), name="notes_to_cosign"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(author__isnull=False) | Q(is_imported=True),
                name="note_has_an_author_unless_imported",
            )
        ]

    def __str__(self) -> str:
        return f"Note {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("note", args=[self.participant_id])

    @property
    def is_signed(self) -> bool:
        return hasattr(self, "signature")

    @property
    def is_screened(self) -> bool:
        return self.is_signed and self.signature.is_screened

    @property
    def texts(self) -> dict[str, str]:
        """By section: what was signed, or else what she has typed."""
        texts: dict[str, str] = (
            self.signature.content["sections"] if self.is_signed else self.sections
        )
        return texts

    @property
    def shown_format(self) -> str:
        if self.is_signed:
            return str(self.signature.content["format"])
        is_consult = self.participant.session.service == Service.CONSULTATION
        return CONSULT_FORMAT if is_consult else self.format

    @property
    def text(self) -> str:
        parts = headed_sections(self.shown_format, self.texts)
        if len(parts) == 1 and not (self.is_signed or self.texts.keys() & CONSULT_SECTIONS):
            return parts[0][1]
        return "\n".join(f"{heading}: {text}" for heading, text in parts)


def headed_sections(note_format: str, texts: dict[str, str]) -> list[tuple[str, str]]:
    """The sections that have text, in order, each with its heading."""
    return [
        (str(heading), texts[section].strip())
        for section, heading in HEADINGS[note_format].items()
        if texts.get(section, "").strip()
    ]


class Attestation(AppendOnly):
    """Something put to a user's name. The name is copied: a later change of it rewrites nothing."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=210)
    at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Screened(models.Model):
    # Whether its signer was asked about each name of another child. If not, they print hidden.
    is_screened = models.BooleanField(default=False, editable=False)

    class Meta:
        abstract = True


class Signature(Attestation, Screened):
    note = models.OneToOneField(Note, models.PROTECT, related_name="signature")
    # The whole note as it stood, figures included: see `content.NoteContent`.
    content = models.JSONField()
    needs_cosign = models.BooleanField(default=False)


class Cosignature(Attestation):
    note = models.OneToOneField(Note, models.PROTECT, related_name="cosignature")


class Addendum(Attestation, Screened):
    note = models.ForeignKey(Note, models.PROTECT, related_name="addenda")
    text = models.TextField()

    class Meta:
        ordering = ["at"]
        verbose_name_plural = "addenda"
        constraints = [models.CheckConstraint(condition=~Q(text=""), name="addendum_has_text")]


class Voiding(Attestation, Screened):
    note = models.OneToOneField(Note, models.PROTECT, related_name="voiding")
    reason = models.TextField()

    class Meta:
        constraints = [models.CheckConstraint(condition=~Q(reason=""), name="voiding_has_reason")]


class Phrase(models.Model):
    """Words that a user writes often."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="phrases")
    section = models.CharField(_("for"), max_length=20, choices=Section, default=Section.ASSESSMENT)
    text = models.CharField(_("phrase"), max_length=300)

    class Meta:
        ordering = ["text"]
        constraints = [
            models.UniqueConstraint(fields=["user", "section", "text"], name="phrase_kept_once")
        ]

    def __str__(self) -> str:
        return self.text
