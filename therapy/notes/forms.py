import uuid

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.notes.models import LONGEST_TEXT, Phrase


class AddendumForm(forms.Form):
    id = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    text = forms.CharField(
        label=_("Addendum"), max_length=LONGEST_TEXT, widget=forms.Textarea(attrs={"rows": 3})
    )


class VoidForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=500)


class PhraseForm(forms.ModelForm):
    class Meta:
        model = Phrase
        fields = ["text", "section"]
        help_texts = {"text": _("Write {name} where the child’s name should go.")}
