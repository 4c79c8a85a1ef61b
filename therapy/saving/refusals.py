"""Shows why a service refused a form."""

from django import forms
from django.core.exceptions import ValidationError


def show_refusal(form: forms.BaseForm, refusal: ValidationError) -> None:
    """Each message goes beside its field, or at the top if the form has no such field."""
    for name, messages in getattr(refusal, "message_dict", {"": refusal.messages}).items():
        form.add_error(name if name in form.fields else None, ValidationError(messages))
