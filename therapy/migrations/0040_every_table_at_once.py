"""The same tables in one step, for a new database. One that is part of the way takes each step."""

import uuid
from decimal import Decimal

import django.contrib.auth.validators
import django.core.serializers.json
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import therapy.accounts.models
import therapy.accounts.npi


class Migration(migrations.Migration):
    replaces = [
        ("therapy", "0001_initial"),
        ("therapy", "0002_who_removed_a_visit"),
        ("therapy", "0003_form_submissions"),
        ("therapy", "0004_screened_for_names"),
        ("therapy", "0005_visits_name_their_appointments"),
        ("therapy", "0006_held_reviews"),
        ("therapy", "0007_session_clocks_and_zone"),
        ("therapy", "0008_index_only_linked_visits"),
        ("therapy", "0009_index_a_childs_changes"),
        ("therapy", "0010_home_language"),
        ("therapy", "0011_goal_versions"),
        ("therapy", "0012_samples_and_rubrics"),
        ("therapy", "0013_work_samples"),
        ("therapy", "0014_cued_tries"),
        ("therapy", "0015_place_stored_cues"),
        ("therapy", "0016_more_activity_kinds"),
        ("therapy", "0017_check_goals_against_their_words"),
        ("therapy", "0018_one_figure_named_turns_waited_for"),
        ("therapy", "0019_remember_import_answers"),
        ("therapy", "0020_goal_translations"),
        ("therapy", "0021_other_ids_and_goal_imports"),
        ("therapy", "0022_sound_for_each_child"),
        ("therapy", "0023_report_editions"),
        ("therapy", "0024_split_report_editions"),
        ("therapy", "0025_one_edition_for_the_dates"),
        ("therapy", "0026_family_drafts_own_words"),
        ("therapy", "0027_store_no_outdated_flag"),
        ("therapy", "0028_district_details"),
        ("therapy", "0029_consults_and_other_time"),
        ("therapy", "0030_entered_elsewhere"),
        ("therapy", "0031_annual_reviews_and_endings"),
        ("therapy", "0032_second_place_for_backups"),
        ("therapy", "0033_school_calendar_and_cover"),
        ("therapy", "0034_every_four_weeks"),
        ("therapy", "0035_jobs"),
        ("therapy", "0036_no_stored_proofs"),
        ("therapy", "0037_slots_lent_for_cover"),
        ("therapy", "0038_imports_in_turns"),
        ("therapy", "0039_earlier_schools"),
    ]

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "That user name is taken."},
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="user name",
                    ),
                ),
                (
                    "full_name",
                    models.CharField(blank=True, max_length=150, verbose_name="full name"),
                ),
                (
                    "credentials",
                    models.CharField(
                        blank=True,
                        help_text="Such as OTR/L or COTA.",
                        max_length=50,
                        verbose_name="credentials",
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("therapist", "Therapist"),
                            ("assistant", "Assistant"),
                            ("admin", "Admin"),
                        ],
                        default="therapist",
                        max_length=20,
                        verbose_name="role",
                    ),
                ),
                (
                    "supervisor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assistants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("pin_hash", models.CharField(blank=True, editable=False, max_length=128)),
                ("is_active", models.BooleanField(default=True)),
                ("must_change_password", models.BooleanField(default=False, editable=False)),
                ("sign_in_epoch", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "authenticator_key",
                    models.CharField(blank=True, default="", editable=False, max_length=32),
                ),
                ("authenticator_step", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "license_number",
                    models.CharField(
                        blank=True, default="", max_length=50, verbose_name="license number"
                    ),
                ),
                (
                    "npi",
                    models.CharField(
                        blank=True,
                        default="",
                        max_length=10,
                        validators=[therapy.accounts.npi.validate_npi],
                        verbose_name="NPI",
                    ),
                ),
            ],
            options={
                "ordering": [django.db.models.functions.text.Lower("username")],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("username"),
                        name="user_name_unique_in_any_case",
                        violation_error_message="That user name is taken.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("role__in", ["therapist", "assistant", "admin"])),
                        name="user_role_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("stands_for", models.UUIDField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Clinic",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=150, verbose_name="clinic or school")),
                (
                    "time_zone",
                    models.CharField(
                        default=therapy.accounts.models.machine_time_zone,
                        max_length=64,
                        verbose_name="time zone",
                    ),
                ),
                (
                    "paper",
                    models.CharField(
                        choices=[("letter", "Letter"), ("a4", "A4")],
                        default="letter",
                        max_length=10,
                        verbose_name="paper size",
                    ),
                ),
                ("hidden_assistance", models.JSONField(blank=True, default=list)),
                (
                    "bills_units",
                    models.BooleanField(
                        default=False, verbose_name="count units by the 8-minute rule"
                    ),
                ),
                (
                    "assistants_need_cosign",
                    models.BooleanField(
                        default=True,
                        verbose_name="an assistant’s notes wait for her supervisor’s signature",
                    ),
                ),
                (
                    "idle_minutes",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (5, "5 minutes"),
                            (10, "10 minutes"),
                            (15, "15 minutes"),
                            (30, "30 minutes"),
                            (60, "1 hour"),
                            (120, "2 hours"),
                        ],
                        default=15,
                        verbose_name="lock an unused screen after",
                    ),
                ),
                (
                    "requires_authenticator",
                    models.BooleanField(
                        default=False, verbose_name="everyone must use an authenticator app"
                    ),
                ),
                ("is_demo", models.BooleanField(default=False, editable=False)),
                (
                    "owes_absences",
                    models.BooleanField(default=True, verbose_name="a child’s own absence is owed"),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_clinic")
                ],
            },
        ),
        migrations.CreateModel(
            name="ListedChild",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("listing", models.CharField(max_length=64)),
                ("client_id", models.UUIDField(db_index=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("listing", "client_id"), name="child_listed_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Logo",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("png", models.BinaryField()),
                ("width", models.PositiveSmallIntegerField()),
                ("height", models.PositiveSmallIntegerField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_logo")
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SharedKey",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.TextField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_shared_key")
                ],
            },
        ),
        migrations.CreateModel(
            name="TrailLength",
            fields=[
                ("events", models.PositiveBigIntegerField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="WrongTries",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.PositiveIntegerField(default=0)),
                ("wait_until", models.DateTimeField(null=True)),
                ("forget_at", models.DateTimeField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                ("sequence", models.PositiveBigIntegerField(primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("action", models.CharField(max_length=50)),
                ("client_id", models.UUIDField(null=True)),
                ("listing", models.CharField(blank=True, default="", max_length=64)),
                ("detail", models.JSONField(default=dict)),
                ("previous_digest", models.CharField(max_length=64)),
                ("digest", models.CharField(max_length=64)),
            ],
            options={
                "ordering": ["sequence"],
                "indexes": [
                    models.Index(fields=["at"], name="audit_by_time"),
                    models.Index(fields=["user", "at"], name="audit_by_user"),
                    models.Index(fields=["action", "at"], name="audit_by_action"),
                    models.Index(fields=["client_id", "at"], name="audit_by_child"),
                    models.Index(fields=["listing", "at"], name="audit_by_listing"),
                    models.Index(fields=["client_id", "action"], name="audit_by_child_and_action"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Client",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "given_name",
                    models.CharField(blank=True, max_length=100, verbose_name="first name"),
                ),
                (
                    "family_name",
                    models.CharField(blank=True, max_length=100, verbose_name="last name"),
                ),
                (
                    "preferred_name",
                    models.CharField(blank=True, max_length=100, verbose_name="preferred name"),
                ),
                (
                    "external_id",
                    models.CharField(
                        blank=True, max_length=100, verbose_name="school or clinic ID"
                    ),
                ),
                ("pronouns", models.CharField(blank=True, max_length=40, verbose_name="pronouns")),
                ("birth_date", models.DateField(blank=True, null=True, verbose_name="birth date")),
                (
                    "dominant_hand",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("right", "Right"),
                            ("left", "Left"),
                            ("unsettled", "Not established"),
                        ],
                        max_length=10,
                        verbose_name="dominant hand",
                    ),
                ),
                (
                    "precautions",
                    models.TextField(blank=True, max_length=2000, verbose_name="precautions"),
                ),
                ("school", models.CharField(blank=True, max_length=150, verbose_name="school")),
                ("grade", models.CharField(blank=True, max_length=40, verbose_name="grade")),
                ("teacher", models.CharField(blank=True, max_length=150, verbose_name="teacher")),
                (
                    "diagnosis",
                    models.CharField(blank=True, max_length=300, verbose_name="diagnosis"),
                ),
                (
                    "review_on",
                    models.DateField(blank=True, null=True, verbose_name="next plan review"),
                ),
                (
                    "reevaluation_on",
                    models.DateField(blank=True, null=True, verbose_name="next re-evaluation"),
                ),
                (
                    "reports_every_ten_days",
                    models.BooleanField(
                        default=False, verbose_name="a report is due every ten treatment days"
                    ),
                ),
                ("archived_at", models.DateTimeField(editable=False, null=True)),
                ("search_text", models.TextField(editable=False)),
                (
                    "care_team",
                    models.ManyToManyField(
                        blank=True, related_name="clients", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("withheld_names", models.JSONField(blank=True, default=list, editable=False)),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("es", "Spanish")],
                        default="en",
                        max_length=10,
                        verbose_name="home language",
                    ),
                ),
                (
                    "other_ids",
                    models.JSONField(
                        blank=True, default=dict, editable=False, verbose_name="other IDs"
                    ),
                ),
                (
                    "case_manager",
                    models.CharField(blank=True, max_length=150, verbose_name="case manager"),
                ),
                (
                    "medicaid_id",
                    models.CharField(blank=True, max_length=40, verbose_name="Medicaid ID"),
                ),
                (
                    "other_language",
                    models.CharField(blank=True, max_length=60, verbose_name="other home language"),
                ),
                (
                    "parent",
                    models.CharField(blank=True, max_length=200, verbose_name="parent or guardian"),
                ),
                (
                    "earlier_schools",
                    models.JSONField(
                        blank=True, default=dict, editable=False, verbose_name="earlier schools"
                    ),
                ),
            ],
            options={
                "ordering": ["search_text"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("family_name", ""), ("given_name", ""), _negated=True),
                        name="client_has_a_name",
                        violation_error_message="Enter the child’s name.",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("external_id", ""), _negated=True),
                        fields=("external_id",),
                        name="client_external_id_unique",
                        violation_error_code="unique",
                        violation_error_message="Another child already has this ID.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Closure",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "therapist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="closures",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField()),
                ("school", models.CharField(blank=True, max_length=150)),
                ("reason", models.CharField(blank=True, max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("holiday", "Holiday: nothing is owed"),
                            ("closed", "Closure: minutes stay owed"),
                            ("first_day", "First day of school"),
                            ("last_day", "Last day of school"),
                        ],
                        default="closed",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "ordering": ["starts_on", "school"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                        name="closure_ends_after_start",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="DistrictFormat",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("columns", models.JSONField(blank=True, default=list)),
                (
                    "dates",
                    models.CharField(
                        choices=[
                            ("month_first", "03/31/2026"),
                            ("day_first", "31/03/2026"),
                            ("iso", "2026-03-31"),
                        ],
                        default="month_first",
                        max_length=20,
                        verbose_name="dates",
                    ),
                ),
                (
                    "times",
                    models.CharField(
                        choices=[("twelve", "1:30 PM"), ("twenty_four", "13:30")],
                        default="twelve",
                        max_length=20,
                        verbose_name="times",
                    ),
                ),
                ("judgements", models.JSONField(blank=True, default=dict)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="district_format",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("roster", "Roster"),
                            ("results", "Past results"),
                            ("goals", "Goals"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("counts", models.JSONField(default=dict)),
                ("version", models.PositiveSmallIntegerField(default=1)),
                ("undone_at", models.DateTimeField(null=True)),
                ("answers", models.JSONField(default=dict)),
                (
                    "therapist",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("unfinished", models.CharField(default="", max_length=64)),
            ],
            options={
                "ordering": ["-at"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("role", models.CharField(max_length=20)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("title", models.CharField(max_length=200)),
                ("back_url", models.TextField()),
                ("work", models.CharField(max_length=200)),
                ("arguments", models.JSONField(default=dict)),
                ("key", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Working"),
                            ("done", "Done"),
                            ("failed", "Not finished"),
                            ("cancelled", "Canceled"),
                        ],
                        default="waiting",
                        max_length=20,
                    ),
                ),
                ("must_stop", models.BooleanField(default=False)),
                ("worker", models.CharField(default="", max_length=64)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("stage", models.CharField(default="", max_length=200)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("message", models.TextField(default="")),
                ("next_url", models.TextField(default="")),
                ("result", models.JSONField(default=dict)),
                ("file_name", models.CharField(default="", max_length=200)),
                ("file_size", models.PositiveBigIntegerField(default=0)),
                ("children", models.JSONField(default=list)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phrase",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phrases",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "section",
                    models.CharField(
                        choices=[
                            ("with_whom", "Consulted with"),
                            ("topic", "About"),
                            ("subjective", "Subjective"),
                            ("objective", "Objective"),
                            ("assessment", "Assessment"),
                            ("plan", "Plan"),
                        ],
                        default="assessment",
                        max_length=20,
                        verbose_name="for",
                    ),
                ),
                ("text", models.CharField(max_length=300, verbose_name="phrase")),
            ],
            options={
                "ordering": ["text"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("user", "section", "text"), name="phrase_kept_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="QueueKey",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("key", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="RecoveryCode",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recovery_codes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="ReportPeriod",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="report_periods",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("starts_on", models.DateField(verbose_name="first day")),
                ("ends_on", models.DateField(verbose_name="last day")),
                ("due_on", models.DateField(verbose_name="reports are due on")),
                ("school", models.CharField(blank=True, max_length=150, verbose_name="school")),
            ],
            options={
                "ordering": ["-ends_on", "name"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("due_on__gte", models.F("starts_on")),
                            ("ends_on__gte", models.F("starts_on")),
                        ),
                        name="report_period_runs_forward",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="SavedGoal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="saved_goals",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("terms", models.JSONField()),
                (
                    "saved_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "ordering": ["-saved_at"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "therapist",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sessions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("place", models.CharField(blank=True, max_length=100)),
                (
                    "service",
                    models.CharField(
                        choices=[
                            ("individual", "Individual"),
                            ("group", "Group"),
                            ("consultation", "Consultation"),
                            ("evaluation", "Evaluation"),
                        ],
                        default="individual",
                        max_length=20,
                    ),
                ),
                ("date", models.DateField()),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("is_practice", models.BooleanField(default=False)),
                ("is_imported", models.BooleanField(default=False, editable=False)),
                (
                    "entered_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("clock_shift", models.BigIntegerField(default=0, editable=False)),
                ("clocks", models.JSONField(blank=True, default=dict, editable=False)),
                (
                    "time_zone",
                    models.CharField(blank=True, default="", editable=False, max_length=64),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["therapist", "date"], name="sessions_by_day")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("ended_at", None),
                            models.Q(
                                ("ended_at__gte", models.F("started_at")),
                                ("started_at__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="session_ends_after_start",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("is_imported", False), ("therapist__isnull", False)),
                            models.Q(
                                ("is_imported", True), ("started_at", None), ("therapist", None)
                            ),
                            _connector="OR",
                        ),
                        name="session_has_a_therapist_unless_imported",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Skill",
            fields=[
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("retired_at", models.DateTimeField(editable=False, null=True)),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("position", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField()),
                ("watch_for", models.JSONField(default=list)),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("content", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="BackupStatus",
            fields=[
                (
                    "clinic",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="backup_status",
                        serialize=False,
                        to="therapy.clinic",
                    ),
                ),
                ("succeeded_at", models.DateTimeField(null=True)),
                ("place", models.TextField(blank=True, default="")),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("is_encrypted", models.BooleanField(default=False)),
                ("daily_started_at", models.DateTimeField(null=True)),
                ("daily_succeeded_at", models.DateTimeField(null=True)),
                ("daily_failure", models.TextField(blank=True, default="")),
                ("former_places", models.JSONField(default=list)),
                ("is_sheet_kept", models.BooleanField(default=False)),
                ("recovery_key", models.TextField(blank=True, default="")),
                ("second_copied_at", models.DateTimeField(null=True)),
                ("second_failure", models.TextField(blank=True, default="")),
                ("second_place", models.TextField(blank=True, default="")),
            ],
        ),
        migrations.CreateModel(
            name="AccessOptions",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "client",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="access_options",
                        to="therapy.client",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("touch", "Drag or tap"),
                            ("drag", "Drag"),
                            ("tap", "Tap then tap"),
                            ("keyboard", "Keyboard"),
                            ("one_switch", "One switch"),
                            ("two_switch", "Two switches"),
                        ],
                        default="touch",
                        max_length=10,
                        verbose_name="plays by",
                    ),
                ),
                (
                    "scan_ms",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (700, "0.7 s"),
                            (1000, "1 s"),
                            (1500, "1.5 s"),
                            (2000, "2 s"),
                            (3000, "3 s"),
                            (5000, "5 s"),
                        ],
                        default=2000,
                        verbose_name="time on each choice",
                    ),
                ),
                (
                    "hold_ms",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Off"),
                            (150, "0.15 s"),
                            (300, "0.3 s"),
                            (500, "0.5 s"),
                            (1000, "1 s"),
                        ],
                        default=0,
                        verbose_name="hold time",
                    ),
                ),
                (
                    "repeat_ms",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Off"),
                            (300, "0.3 s"),
                            (500, "0.5 s"),
                            (1000, "1 s"),
                            (2000, "2 s"),
                        ],
                        default=0,
                        verbose_name="ignore repeats for",
                    ),
                ),
                (
                    "card_percent",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (80, "Small"),
                            (100, "Standard"),
                            (120, "Large"),
                            (140, "Largest"),
                        ],
                        default=100,
                        verbose_name="card size",
                    ),
                ),
                (
                    "left_handed",
                    models.BooleanField(
                        choices=[(True, "Left-handed"), (False, "Right-handed")],
                        default=False,
                        verbose_name="layout",
                    ),
                ),
                ("high_contrast", models.BooleanField(default=False, verbose_name="high contrast")),
                (
                    "plain_background",
                    models.BooleanField(default=False, verbose_name="plain background"),
                ),
                (
                    "dots",
                    models.BooleanField(default=False, verbose_name="dots in place of numerals"),
                ),
                ("sound", models.BooleanField(default=False, verbose_name="sound")),
            ],
            options={
                "verbose_name_plural": "access options",
            },
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("test", models.CharField(max_length=150, verbose_name="test")),
                ("given_on", models.DateField(verbose_name="given on")),
                ("scores", models.TextField(max_length=2000, verbose_name="scores")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assessments",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-given_on", "test"],
            },
        ),
        migrations.CreateModel(
            name="Cover",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("last_day", models.DateField()),
                ("ends_at", models.DateTimeField()),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="covers",
                        to="therapy.client",
                    ),
                ),
                (
                    "covers_for",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="covers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Discharge",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("last_day", models.DateField()),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("goals_met", "Met the goals"),
                            ("not_needed", "No longer needs or qualifies for therapy"),
                            ("moved", "Moved away or changed school"),
                            ("left_school", "Graduated or left school"),
                            ("family", "The family’s choice"),
                            ("other", "Another reason"),
                        ],
                        max_length=20,
                    ),
                ),
                ("remark", models.CharField(blank=True, max_length=300)),
                (
                    "closed",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                ("returned_on", models.DateField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="discharges",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-at"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("returned_on", None)),
                        fields=("client",),
                        name="discharged_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="HeldReview",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("review", "Plan review"), ("reevaluation", "Re-evaluation")],
                        max_length=20,
                    ),
                ),
                ("due_on", models.DateField(null=True)),
                ("held_on", models.DateField()),
                ("next_due_on", models.DateField(null=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="held_reviews",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-at"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("client", "kind", "held_on"), name="review_held_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Mandate",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="mandates",
                        to="therapy.client",
                    ),
                ),
                (
                    "service",
                    models.CharField(
                        choices=[
                            ("individual", "Individual"),
                            ("group", "Group"),
                            ("consultation", "Consultation"),
                            ("evaluation", "Evaluation"),
                        ],
                        default="individual",
                        max_length=20,
                    ),
                ),
                ("minutes", models.PositiveIntegerField()),
                (
                    "per",
                    models.CharField(
                        choices=[
                            ("week", "week"),
                            ("month", "month"),
                            ("term", "term"),
                            ("year", "year"),
                        ],
                        default="week",
                        max_length=10,
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField(blank=True, null=True)),
                ("stopped_on", models.DateField(blank=True, null=True)),
                ("sessions", models.PositiveSmallIntegerField(blank=True, null=True)),
            ],
            options={
                "ordering": ["starts_on", "service"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("ends_on", None),
                            ("ends_on__gte", models.F("starts_on")),
                            _connector="OR",
                        ),
                        name="mandate_ends_after_start",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("ends_on", None), ("per", "term"), _negated=True),
                        name="term_has_an_end",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="OtherTime",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("meeting", "Meeting"),
                            ("evaluation", "Evaluation"),
                            ("paperwork", "Paperwork"),
                            ("travel", "Travel"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                ("date", models.DateField()),
                ("minutes", models.PositiveSmallIntegerField()),
                ("remark", models.CharField(blank=True, max_length=200)),
                (
                    "entered_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "client",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="other_time",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="other_time",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["date", "entered_at"],
                "indexes": [models.Index(fields=["user", "date"], name="other_time_by_day")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("minutes__range", (1, 720))),
                        name="other_time_has_minutes",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PresentLevels",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField()),
                ("text", models.TextField()),
                ("draft_digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="present_levels",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "present levels",
                "ordering": ["-ends_on"],
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="therapy.client",
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField()),
                ("wording", models.JSONField()),
                ("is_open", models.BooleanField(default=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("saved_at", models.DateTimeField()),
                (
                    "edition",
                    models.CharField(
                        choices=[
                            ("family", "Family’s version"),
                            ("clinical", "Clinical version"),
                            ("discharge", "Discharge summary"),
                        ],
                        default="family",
                        max_length=20,
                    ),
                ),
                ("typed_by", models.JSONField(default=dict)),
                ("records", models.JSONField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                (
                    "withdrawn_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("withdrawn_because", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["-ends_on", "-starts_on", "-edition"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                        name="report_runs_forward",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("withdrawn_at", None)),
                        fields=("client", "starts_on", "ends_on", "edition"),
                        name="one_edition_for_the_dates",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "therapist",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="slots",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("series", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField(blank=True, null=True)),
                (
                    "repeat",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Every week"),
                            (2, "Every other week"),
                            (4, "Every four weeks"),
                            (0, "Just once"),
                        ],
                        default=1,
                    ),
                ),
                ("time", models.TimeField()),
                ("minutes", models.PositiveSmallIntegerField()),
                ("place", models.CharField(blank=True, max_length=100)),
                (
                    "service",
                    models.CharField(
                        choices=[
                            ("individual", "Individual"),
                            ("group", "Group"),
                            ("consultation", "Consultation"),
                            ("evaluation", "Evaluation"),
                        ],
                        max_length=20,
                    ),
                ),
                ("clients", models.ManyToManyField(related_name="slots", to="therapy.client")),
                (
                    "covers_for",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("ends_on", None),
                            ("ends_on__gte", models.F("starts_on")),
                            _connector="OR",
                        ),
                        name="slot_ends_after_start",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("form_id", models.UUIDField()),
                ("path", models.TextField()),
                ("digests", models.JSONField()),
                ("added_id", models.UUIDField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="therapy.client",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedChild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="therapy.import",
                    ),
                ),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="therapy.client",
                    ),
                ),
                ("changes", models.JSONField(default=dict)),
                ("entry", models.PositiveBigIntegerField(default=0)),
                ("weight", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="FilePiece",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("content", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="therapy.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="therapy.session",
                    ),
                ),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="therapy.client",
                    ),
                ),
                ("date", models.DateField(editable=False)),
                ("seat", models.PositiveSmallIntegerField(default=0)),
                (
                    "attendance",
                    models.CharField(
                        choices=[
                            ("delivered", "Delivered"),
                            ("make_up", "Make-up"),
                            ("student_absent", "Student absent"),
                            ("student_unavailable", "Student unavailable"),
                            ("provider_absent", "Provider absent"),
                            ("provider_unavailable", "Provider unavailable"),
                            ("school_closed", "School closed"),
                            ("refused", "Refused"),
                            ("cancelled", "Canceled"),
                        ],
                        default="delivered",
                        max_length=30,
                    ),
                ),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "makes_up",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="make_ups",
                        to="therapy.participant",
                    ),
                ),
                ("minutes", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("tap_count", models.PositiveIntegerField(default=0, editable=False)),
                ("locked_at", models.DateTimeField(editable=False, null=True)),
                ("voided_at", models.DateTimeField(editable=False, null=True)),
                (
                    "voided_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("is_extra_make_up", models.BooleanField(default=False, editable=False)),
                ("planned_on", models.DateField(editable=False, null=True)),
                (
                    "planned_service",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("individual", "Individual"),
                            ("group", "Group"),
                            ("consultation", "Consultation"),
                            ("evaluation", "Evaluation"),
                        ],
                        editable=False,
                        max_length=20,
                    ),
                ),
                ("planned_time", models.TimeField(editable=False, null=True)),
                (
                    "replaced_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replaced",
                        to="therapy.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["seat"],
                "indexes": [
                    models.Index(fields=["client", "date"], name="visits_by_day"),
                    models.Index(
                        condition=models.Q(
                            ("locked_at", None), ("started_at__isnull", False), ("voided_at", None)
                        ),
                        fields=["client", "date"],
                        name="open_visits",
                    ),
                    models.Index(
                        condition=models.Q(("minutes", None)),
                        fields=["client", "date"],
                        name="untimed_visits",
                    ),
                    models.Index(
                        condition=models.Q(("makes_up__isnull", False)),
                        fields=["makes_up"],
                        name="make_ups",
                    ),
                    models.Index(
                        condition=models.Q(("replaced_by__isnull", False)),
                        fields=["replaced_by"],
                        name="replaced_absences",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("session", "client"), name="child_once_in_a_session"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("ended_at", None),
                            models.Q(
                                ("ended_at__gte", models.F("started_at")),
                                ("started_at__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="visit_ends_after_start",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "attendance__in",
                                [
                                    "delivered",
                                    "make_up",
                                    "student_absent",
                                    "student_unavailable",
                                    "provider_absent",
                                    "provider_unavailable",
                                    "school_closed",
                                    "refused",
                                    "cancelled",
                                ],
                            )
                        ),
                        name="attendance_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("attendance__in", ("delivered", "make_up")),
                            ("minutes", None),
                            _connector="OR",
                        ),
                        name="missed_visit_has_no_minutes",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("attendance", "make_up"), ("makes_up__isnull", False)),
                            models.Q(("attendance", "delivered"), ("makes_up", None)),
                            models.Q(("attendance__in", ("delivered", "make_up")), _negated=True),
                            _connector="OR",
                        ),
                        name="make_up_names_the_missed_visit",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("planned_on__isnull", False),
                            ("replaced_by", None),
                            ("voided_at", None),
                        ),
                        fields=("client", "planned_on", "planned_time", "planned_service"),
                        name="one_visit_for_an_appointment",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("planned_on", None),
                                ("planned_service", ""),
                                ("planned_time", None),
                            ),
                            models.Q(
                                ("planned_on__isnull", False),
                                ("planned_time__isnull", False),
                                models.Q(("planned_service", ""), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="appointment_is_whole",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("replaced_by", None),
                            models.Q(("attendance__in", ("delivered", "make_up")), _negated=True),
                            _connector="OR",
                        ),
                        name="only_an_absence_is_replaced",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("attendance", "make_up"),
                            ("is_extra_make_up", False),
                            ("voided_at", None),
                        ),
                        fields=("makes_up",),
                        name="absence_made_up_once",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pauses",
                        to="therapy.session",
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["started_at"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)),
                        fields=("session",),
                        name="one_open_pause",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("ended_at", None),
                            ("ended_at__gte", models.F("started_at")),
                            _connector="OR",
                        ),
                        name="pause_ends_after_start",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Activity",
            fields=[
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("retired_at", models.DateTimeField(editable=False, null=True)),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("position", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("drill", "Card handling"),
                            ("task", "Build and sort"),
                            ("game", "Games"),
                            ("classroom", "Writing, cutting and typing"),
                            ("daily", "Dressing, eating and self-regulation"),
                            ("own", "Your clinic’s own"),
                        ],
                        max_length=10,
                    ),
                ),
                ("summary", models.TextField()),
                ("picture", models.CharField(blank=True, max_length=100)),
                ("game", models.CharField(blank=True, max_length=30)),
                ("guide", models.JSONField(default=dict)),
                ("counters", models.JSONField(default=list)),
                ("options", models.JSONField(default=list)),
                ("screen", models.JSONField(default=dict)),
                ("skills", models.ManyToManyField(related_name="activities", to="therapy.skill")),
            ],
            options={
                "verbose_name_plural": "activities",
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="YearStep",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("year", models.PositiveSmallIntegerField()),
                ("grade_before", models.CharField(blank=True, max_length=40)),
                ("grade_after", models.CharField(blank=True, max_length=40)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="year_steps",
                        to="therapy.client",
                    ),
                ),
                (
                    "discharge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="therapy.discharge",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("client", "year"), name="one_step_a_year")
                ],
            },
        ),
        migrations.CreateModel(
            name="ReportTick",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                (
                    "report",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ticks",
                        to="therapy.report",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("report", "revision"), name="report_ticked_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ReportVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="therapy.report",
                    ),
                ),
                (
                    "edition",
                    models.CharField(
                        choices=[
                            ("family", "Family’s version"),
                            ("clinical", "Clinical version"),
                            ("discharge", "Discharge summary"),
                        ],
                        max_length=20,
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("reason", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                ("at", models.DateTimeField()),
                ("covers_until", models.DateField()),
                ("digest", models.CharField(max_length=64)),
                ("wording", models.JSONField()),
                ("html", models.TextField()),
                ("pdf", models.BinaryField()),
                ("is_screened", models.BooleanField(default=False, editable=False)),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("es", "Spanish")], default="en", max_length=10
                    ),
                ),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField()),
                ("sealed_report_id", models.UUIDField(editable=False, null=True)),
            ],
            options={
                "ordering": ["-at", "-number"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("report", "edition", "number"), name="report_versions_are_in_order"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("number", 1), ("reason", "")),
                            models.Q(("number__gt", 1), models.Q(("reason", ""), _negated=True)),
                            _connector="OR",
                        ),
                        name="correction_has_reason",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SlotChange",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="therapy.slot",
                    ),
                ),
                ("planned_on", models.DateField()),
                ("is_canceled", models.BooleanField(default=False)),
                ("date", models.DateField()),
                ("time", models.TimeField()),
                ("minutes", models.PositiveSmallIntegerField()),
                ("place", models.CharField(blank=True, max_length=100)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("slot", "planned_on"), name="one_change_a_time")
                ],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="note",
                        to="therapy.participant",
                    ),
                ),
                (
                    "format",
                    models.CharField(
                        choices=[("soap", "SOAP"), ("narrative", "Narrative")],
                        default="soap",
                        max_length=10,
                    ),
                ),
                ("sections", models.JSONField(default=dict)),
                ("revisions", models.JSONField(default=dict)),
                ("displaced", models.JSONField(default=list)),
                ("objective_basis", models.TextField(blank=True)),
                ("timed", models.JSONField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("is_imported", models.BooleanField(default=False)),
                ("saved_at", models.DateTimeField()),
                ("awaits_cosign", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["author", "saved_at"], name="therapy_not_author__9c69fa_idx"
                    ),
                    models.Index(
                        condition=models.Q(("awaits_cosign", True)),
                        fields=["id"],
                        name="notes_to_cosign",
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("author__isnull", False), ("is_imported", True), _connector="OR"
                        ),
                        name="note_has_an_author_unless_imported",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="VisitTick",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ticks",
                        to="therapy.participant",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["user", "at"], name="visit_ticks_by_time")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "revision"), name="visit_ticked_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Goal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="goals",
                        to="therapy.client",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="objectives",
                        to="therapy.goal",
                    ),
                ),
                ("title", models.CharField(max_length=80, verbose_name="short title")),
                (
                    "sentence",
                    models.TextField(blank=True, max_length=2000, verbose_name="goal statement"),
                ),
                ("task", models.CharField(blank=True, max_length=200)),
                ("conditions", models.CharField(blank=True, max_length=200)),
                ("unit", models.CharField(blank=True, max_length=60)),
                ("sentence_is_built", models.BooleanField(default=False)),
                (
                    "measure",
                    models.CharField(
                        choices=[
                            ("accuracy", "Accuracy"),
                            ("count", "Count"),
                            ("rate", "Count per minute"),
                            ("duration", "Duration"),
                            ("assistance", "Level of help"),
                            ("attainment", "Goal attainment scale"),
                            ("rubric", "Rubric"),
                            ("steps", "Steps of a checklist"),
                            ("percentage", "Percentage, with no trial count"),
                            ("reaction", "Reaction time"),
                        ],
                        default="accuracy",
                        max_length=20,
                    ),
                ),
                ("higher_is_better", models.BooleanField(default=True)),
                (
                    "source",
                    models.CharField(
                        choices=[("table", "At the table"), ("screen", "On screen")],
                        default="table",
                        max_length=10,
                    ),
                ),
                (
                    "measured_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="therapy.activity",
                    ),
                ),
                ("screen_measure", models.CharField(blank=True, max_length=60)),
                ("screen_measure_label", models.CharField(blank=True, max_length=100)),
                (
                    "access",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("drag", "drag"),
                            ("tap", "tap"),
                            ("keyboard", "keyboard"),
                            ("one_switch", "one switch"),
                            ("two_switch", "two switches"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "baseline",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=9, null=True),
                ),
                ("attainment_levels", models.JSONField(blank=True, default=list)),
                ("starts_on", models.DateField(verbose_name="start date")),
                ("due_on", models.DateField(blank=True, null=True, verbose_name="to be met by")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("met", "Met"),
                            ("discontinued", "Discontinued"),
                        ],
                        default="active",
                        max_length=20,
                    ),
                ),
                ("closed_on", models.DateField(blank=True, null=True)),
                ("closed_with_parent", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "skills",
                    models.ManyToManyField(blank=True, related_name="goals", to="therapy.skill"),
                ),
                ("rows", models.JSONField(blank=True, default=list)),
                ("total", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("translations", models.JSONField(blank=True, default=dict)),
            ],
            options={
                "ordering": ["created_at"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("title", ""), _negated=True), name="goal_has_a_title"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("due_on", None),
                            ("due_on__gte", models.F("starts_on")),
                            _connector="OR",
                        ),
                        name="goal_due_after_start",
                        violation_error_message="A goal cannot be due before it starts.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("closed_on", None), ("state", "active")),
                            models.Q(
                                models.Q(("state", "active"), _negated=True),
                                ("closed_on__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="goal_closed_has_a_date",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("measured_by", None),
                                ("screen_measure", ""),
                                models.Q(("measure", "reaction"), _negated=True),
                            ),
                            models.Q(("measured_by__isnull", False), ("source", "screen")),
                            _connector="OR",
                        ),
                        name="goal_measured_by_screen_only",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SavedGame",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="games",
                        to="therapy.session",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="therapy.activity",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "follows",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="therapy.savedgame",
                    ),
                ),
                ("engine", models.CharField(max_length=30)),
                ("rules_version", models.PositiveSmallIntegerField()),
                ("seed", models.BigIntegerField()),
                ("settings", models.JSONField()),
                ("settings_text", models.CharField(max_length=300)),
                ("pace", models.CharField(blank=True, max_length=10)),
                ("level", models.PositiveSmallIntegerField(null=True)),
                ("snapshot", models.JSONField()),
                ("measures", models.JSONField(default=list)),
                ("played_ms", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Addendum",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                ("at", models.DateTimeField()),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="addenda",
                        to="therapy.note",
                    ),
                ),
                ("text", models.TextField()),
                ("is_screened", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name_plural": "addenda",
                "ordering": ["at"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("text", ""), _negated=True), name="addendum_has_text"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Cosignature",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                ("at", models.DateTimeField()),
                (
                    "note",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cosignature",
                        to="therapy.note",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Signature",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                ("at", models.DateTimeField()),
                (
                    "note",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signature",
                        to="therapy.note",
                    ),
                ),
                ("content", models.JSONField()),
                ("needs_cosign", models.BooleanField(default=False)),
                ("is_screened", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Voiding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                ("at", models.DateTimeField()),
                (
                    "note",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="voiding",
                        to="therapy.note",
                    ),
                ),
                ("reason", models.TextField()),
                ("is_screened", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("reason", ""), _negated=True), name="voiding_has_reason"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="BaselineMark",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "goal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="baseline_marks",
                        to="therapy.goal",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="baseline_marks",
                        to="therapy.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("goal", "participant"), name="one_baseline_mark"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Continuation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("closed_earlier", models.BooleanField()),
                (
                    "earlier",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="continued_as",
                        to="therapy.goal",
                    ),
                ),
                (
                    "goal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="continues",
                        to="therapy.goal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Criterion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "goal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="criteria",
                        to="therapy.goal",
                    ),
                ),
                ("starts_on", models.DateField()),
                (
                    "threshold",
                    models.DecimalField(decimal_places=2, default=Decimal("80"), max_digits=9),
                ),
                ("min_trials", models.PositiveSmallIntegerField(default=5)),
                (
                    "max_assistance",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=[
                            (0, "Independent"),
                            (1, "Modified independent"),
                            (2, "Set-up"),
                            (3, "Supervision"),
                            (4, "Stand-by"),
                            (5, "Contact guard"),
                            (6, "Minimal"),
                            (7, "Moderate"),
                            (8, "Maximal"),
                            (9, "Dependent"),
                        ],
                        null=True,
                    ),
                ),
                ("min_level", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("needed", models.PositiveSmallIntegerField(default=3)),
                ("out_of", models.PositiveSmallIntegerField(default=3)),
                ("confirmed", models.BooleanField(default=True)),
                ("cues_per_trial", models.BooleanField(default=False)),
                ("max_cues", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("own_terms", models.JSONField(blank=True, default=list)),
                (
                    "replaced",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "criteria",
                "ordering": ["starts_on"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("goal", "starts_on"), name="one_criterion_a_day"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("min_trials__gte", 1),
                            ("needed__gte", 1),
                            ("out_of__gte", models.F("needed")),
                        ),
                        name="criterion_can_be_reached",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Phase",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "goal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phases",
                        to="therapy.goal",
                    ),
                ),
                ("starts_on", models.DateField(verbose_name="from")),
                ("label", models.CharField(max_length=40, verbose_name="what changed")),
            ],
            options={
                "ordering": ["starts_on"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="therapy.participant",
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                (
                    "goal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="therapy.goal",
                    ),
                ),
                (
                    "skill",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="therapy.skill",
                    ),
                ),
                (
                    "activity",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="therapy.activity",
                    ),
                ),
                ("counter", models.CharField(blank=True, max_length=40)),
                (
                    "source",
                    models.CharField(
                        choices=[("table", "At the table"), ("screen", "On screen")], max_length=10
                    ),
                ),
                ("game_id", models.UUIDField(null=True)),
                ("settings", models.JSONField(default=dict)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("settings_text", models.CharField(blank=True, max_length=300)),
                ("first_tap", models.PositiveIntegerField()),
                ("observed", models.BooleanField(default=False)),
                ("successes", models.PositiveIntegerField(default=0)),
                ("trials", models.PositiveIntegerField(default=0)),
                ("count", models.PositiveIntegerField(null=True)),
                ("seconds", models.PositiveIntegerField(null=True)),
                ("timings", models.JSONField(default=list)),
                ("rating", models.SmallIntegerField(null=True)),
                ("worked_on", models.BooleanField(default=False)),
                ("help", models.JSONField(default=dict)),
                ("cues", models.JSONField(default=dict)),
                ("scores", models.JSONField(default=dict)),
                ("measures", models.JSONField(default=list)),
                (
                    "hand",
                    models.CharField(
                        blank=True,
                        choices=[("left", "Left"), ("right", "Right"), ("both", "Both")],
                        max_length=10,
                    ),
                ),
                ("remark", models.TextField(blank=True)),
                ("samples", models.JSONField(default=list)),
                ("cued_tries", models.JSONField(default=list)),
            ],
            options={
                "ordering": ["first_tap"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "key"), name="one_result_per_target"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("successes__lte", models.F("trials"))),
                        name="successes_within_trials",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("counter", ""), ("goal__isnull", False), ("skill", None)),
                            models.Q(("counter", ""), ("goal", None), ("skill__isnull", False)),
                            models.Q(
                                ("activity__isnull", False),
                                ("goal", None),
                                ("skill", None),
                                models.Q(("counter", ""), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="result_is_of_one_thing",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="WorkSample",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("counter", models.CharField(blank=True, max_length=40)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("at", models.DateTimeField()),
                ("is_late", models.BooleanField(default=False)),
                ("width", models.PositiveSmallIntegerField()),
                ("height", models.PositiveSmallIntegerField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "activity",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="therapy.activity",
                    ),
                ),
                (
                    "goal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="therapy.goal",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="therapy.participant",
                    ),
                ),
                (
                    "skill",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="therapy.skill",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
            },
        ),
        migrations.CreateModel(
            name="LoggedAction",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                (
                    "game",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="log",
                        to="therapy.savedgame",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("action", models.JSONField()),
                ("touches", models.JSONField(default=list)),
                ("received_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["version"],
                "constraints": [
                    models.UniqueConstraint(fields=("game", "version"), name="actions_are_in_order")
                ],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "game",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="therapy.savedgame",
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "player",
                    models.CharField(
                        choices=[
                            ("child", "Child"),
                            ("therapist", "Therapist"),
                            ("computer", "Computer"),
                            ("guest", "Guest"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="therapy.participant",
                    ),
                ),
                ("findings", models.JSONField(null=True)),
                ("access", models.JSONField(default=dict)),
                ("method_used", models.CharField(blank=True, max_length=10)),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("game", "number"), name="one_player_to_a_seat"),
                    models.UniqueConstraint(
                        fields=("game", "participant"), name="one_seat_to_a_child"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("participant__isnull", False), ("player", "child")),
                            models.Q(
                                models.Q(("player", "child"), _negated=True), ("participant", None)
                            ),
                            _connector="OR",
                        ),
                        name="only_a_child_has_a_visit",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Tap",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="taps",
                        to="therapy.participant",
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="taps",
                        to="therapy.result",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("success", "Success"),
                            ("miss", "Miss"),
                            ("count", "Count"),
                            ("cue", "Cue"),
                            ("worked_on", "Worked On"),
                            ("rating", "Rating"),
                            ("sample", "Sample"),
                            ("score", "Score"),
                            ("timer_start", "Timer Start"),
                            ("timer_stop", "Timer Stop"),
                            ("totals", "Totals"),
                            ("remark", "Remark"),
                            ("measured", "Measured"),
                            ("correction", "Correction"),
                            ("undo", "Undo"),
                            ("copied", "Copied"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "assistance",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Independent"),
                            (1, "Modified independent"),
                            (2, "Set-up"),
                            (3, "Supervision"),
                            (4, "Stand-by"),
                            (5, "Contact guard"),
                            (6, "Minimal"),
                            (7, "Moderate"),
                            (8, "Maximal"),
                            (9, "Dependent"),
                        ],
                        null=True,
                    ),
                ),
                ("values", models.JSONField(default=dict)),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="therapy.tap",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("is_imported", models.BooleanField(default=False)),
                ("at", models.DateTimeField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "position"), name="taps_are_in_order"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("kind", "undo"), ("undoes__isnull", False)),
                            models.Q(models.Q(("kind", "undo"), _negated=True), ("undoes", None)),
                            _connector="OR",
                        ),
                        name="only_an_undo_undoes",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("user__isnull", False), ("is_imported", True), _connector="OR"
                        ),
                        name="tap_has_a_user_unless_imported",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SamplePicture",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="picture",
                        serialize=False,
                        to="therapy.worksample",
                    ),
                ),
                ("thumbnail", models.BinaryField()),
                ("jpeg", models.BinaryField()),
            ],
        ),
    ]
