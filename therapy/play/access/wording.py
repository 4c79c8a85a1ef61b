"""Access options in words."""

from collections.abc import Mapping
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from therapy.play.access.models import AccessOptions, Method

__all__ = ["method_phrase", "options_text", "result_phrase"]


def method_phrase(method: str) -> str:
    phrases: dict[str, str] = {
        Method.TOUCH: _("by drag or tap"),
        Method.DRAG: _("by drag"),
        Method.TAP: _("by tap"),
        Method.KEYBOARD: _("by keyboard"),
        Method.ONE_SWITCH: _("by one switch"),
        Method.TWO_SWITCH: _("by two switches"),
    }
    return phrases[method]


def result_phrase(method: str, options: Mapping[str, Any]) -> str:
    """The method, with whatever else adds to a child's times."""
    return ", ".join([method_phrase(method), *_timing(method, options)])


def options_text(options: AccessOptions) -> str:
    """The method, then only what differs from the defaults."""
    phrases = [options.get_method_display(), *_timing(options.method, options.to_json())]
    if options.repeat_ms:
        phrases.append(_("repeats ignored for %(time)s") % {"time": _seconds(options.repeat_ms)})
    if options.card_percent != 100:
        phrases.append(_("%(size)s cards") % {"size": options.get_card_percent_display().lower()})
    looks = {
        _("left-handed"): options.left_handed,
        _("high contrast"): options.high_contrast,
        _("plain background"): options.plain_background,
        _("dots"): options.dots,
    }
    return capfirst(", ".join([*phrases, *(name for name, on in looks.items() if on)]))


def _timing(method: str, options: Mapping[str, Any]) -> list[str]:
    phrases = []
    if method == Method.ONE_SWITCH:
        phrases.append(_("%(time)s scan") % {"time": _seconds(options["scan_ms"])})
    if options.get("hold_ms"):
        phrases.append(_("%(time)s hold") % {"time": _seconds(options["hold_ms"])})
    return phrases


def _seconds(milliseconds: int) -> str:
    return _("%(seconds)s s") % {"seconds": f"{milliseconds / 1000:g}"}
