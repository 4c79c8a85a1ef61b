from therapy.sessions.models.results import BaselineMark, Result, Tap, TapKind
from therapy.sessions.models.samples import SamplePicture, WorkSample
from therapy.sessions.models.visits import (
    MAKES_UP_ITS_KIND,
    PRESENT,
    THERAPY,
    Appointment,
    Attendance,
    Participant,
    ParticipantQuerySet,
    Pause,
    Service,
    Session,
    kind_of,
)

__all__ = [
    "MAKES_UP_ITS_KIND",
    "PRESENT",
    "THERAPY",
    "Appointment",
    "Attendance",
    "BaselineMark",
    "Participant",
    "ParticipantQuerySet",
    "Pause",
    "Result",
    "SamplePicture",
    "Service",
    "Session",
    "Tap",
    "TapKind",
    "WorkSample",
    "kind_of",
]
