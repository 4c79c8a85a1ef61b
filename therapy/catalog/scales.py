"""The fixed vocabularies of a result."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Assistance(models.IntegerChoices):
    """Least help first. The numbers only order the levels: they are never averaged."""

    INDEPENDENT = 0, _("Independent")
    MODIFIED_INDEPENDENT = 1, _("Modified independent")
    SET_UP = 2, _("Set-up")
    SUPERVISION = 3, _("Supervision")
    STAND_BY = 4, _("Stand-by")
    CONTACT_GUARD = 5, _("Contact guard")
    MINIMAL = 6, _("Minimal")
    MODERATE = 7, _("Moderate")
    MAXIMAL = 8, _("Maximal")
    DEPENDENT = 9, _("Dependent")


class Cue(models.TextChoices):
    VERBAL = "verbal", _("Verbal")
    GESTURAL = "gestural", _("Gestural")
    PICTURE = "picture", _("Picture")
    MODEL = "model", _("Model")
    TACTILE = "tactile", _("Tactile")
    HAND_OVER_HAND = "hand_over_hand", _("Hand-over-hand")


class Source(models.TextChoices):
    TABLE = "table", _("At the table")
    SCREEN = "screen", _("On screen")


class Hand(models.TextChoices):
    LEFT = "left", _("Left")
    RIGHT = "right", _("Right")
    BOTH = "both", _("Both")
