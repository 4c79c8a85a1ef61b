from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.play.access.models import AccessOptions

__all__ = ["AccessForm"]

_CHIPS = ("method", "scan_ms", "hold_ms", "repeat_ms", "card_percent", "left_handed")


class AccessForm(forms.ModelForm):
    class Meta:
        model = AccessOptions
        fields = [*_CHIPS, "high_contrast", "plain_background", "dots"]
        widgets = dict.fromkeys(_CHIPS, forms.RadioSelect)
        help_texts = {
            "method": _(
                "A switch sends Space or Enter. With two, Space steps and Enter chooses. "
                "Times compare only within one method."
            ),
            "scan_ms": _("How long the frame rests on a choice before it moves on."),
            "hold_ms": _("A touch or a press counts only once it has lasted this long."),
            "repeat_ms": _("A second touch on the same spot, this soon after, does nothing."),
        }
