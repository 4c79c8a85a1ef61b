import uuid
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from therapy.clients.models import Client, DominantHand

__all__ = ["SWITCHES", "AccessOptions", "Method", "options_of"]


class Method(models.TextChoices):
    TOUCH = "touch", _("Drag or tap")
    DRAG = "drag", _("Drag")
    TAP = "tap", _("Tap then tap")
    KEYBOARD = "keyboard", _("Keyboard")
    ONE_SWITCH = "one_switch", _("One switch")
    TWO_SWITCH = "two_switch", _("Two switches")


SWITCHES = (Method.ONE_SWITCH, Method.TWO_SWITCH)


def _times(*milliseconds: int) -> list[tuple[int, Any]]:
    return [(each, f"{each / 1000:g} s" if each else _("Off")) for each in milliseconds]


class AccessOptions(models.Model):
    """One child's, for every activity. A seat keeps a copy, so a change alters no past game."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    client = models.OneToOneField(Client, models.CASCADE, related_name="access_options")
    method = models.CharField(_("plays by"), max_length=10, choices=Method, default=Method.TOUCH)
    scan_ms = models.PositiveSmallIntegerField(
        _("time on each choice"), choices=_times(700, 1000, 1500, 2000, 3000, 5000), default=2000
    )
    hold_ms = models.PositiveSmallIntegerField(
        _("hold time"), choices=_times(0, 150, 300, 500, 1000), default=0
    )
    repeat_ms = models.PositiveSmallIntegerField(
        _("ignore repeats for"), choices=_times(0, 300, 500, 1000, 2000), default=0
    )
    card_percent = models.PositiveSmallIntegerField(
        _("card size"),
        choices=[(80, _("Small")), (100, _("Standard")), (120, _("Large")), (140, _("Largest"))],
        default=100,
    )
    left_handed = models.BooleanField(
        _("layout"), choices=[(True, _("Left-handed")), (False, _("Right-handed"))], default=False
    )
    high_contrast = models.BooleanField(_("high contrast"), default=False)
    plain_background = models.BooleanField(_("plain background"), default=False)
    dots = models.BooleanField(_("dots in place of numerals"), default=False)

    class Meta:
        verbose_name_plural = "access options"

    def __str__(self) -> str:
        return self.method

    def to_json(self) -> dict[str, Any]:
        names = (field.name for field in self._meta.fields)
        return {name: getattr(self, name) for name in names if name not in ("id", "client")}


def options_of(client: Client) -> AccessOptions:
    """Until she saves some, the defaults, laid out for the dominant hand."""
    return AccessOptions.objects.filter(client=client).first() or AccessOptions(
        client_id=client.pk, left_handed=client.dominant_hand == DominantHand.LEFT
    )
