from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from therapy.accounts import setup_code
from therapy.accounts.models import Clinic, Role, User
from therapy.accounts.services import validate_pin


def _time_zones() -> list[tuple[str, str]]:
    names = sorted(available_timezones() - {"localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in names]


def _new_password() -> forms.CharField:
    return forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        help_text=_("At least 8 characters, and not a common one."),
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )


class ClinicForm(forms.ModelForm):
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_time_zones)

    class Meta:
        model = Clinic
        fields = ["name", "time_zone", "paper"]
        help_texts = {"name": _("Printed at the top of reports.")}


class NewUserForm(forms.ModelForm):
    """Only validates: `create_user` stores the user, and hashes the password."""

    new_password = _new_password()

    class Meta:
        model = User
        fields = ["full_name", "credentials", "username"]
        field_classes = {"username": UsernameField}

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError(_("That user name is taken."))
        return username

    def user_fields(self) -> dict[str, Any]:
        names = ("full_name", "credentials", "username", "role", "supervisor")
        given = {name: self.cleaned_data[name] for name in names if name in self.cleaned_data}
        return {**given, "password": self.cleaned_data["new_password"]}


class ColleagueForm(NewUserForm):
    class Meta(NewUserForm.Meta):
        fields = [*NewUserForm.Meta.fields, "new_password", "role", "supervisor"]
        help_texts = {"supervisor": _("For an assistant.")}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        supervisor = self.fields["supervisor"]
        assert isinstance(supervisor, forms.ModelChoiceField)
        supervisor.queryset = User.objects.filter(is_active=True).exclude(role=Role.ASSISTANT)


class FirstUserForm(NewUserForm):
    """Nobody can reset the first password, so it is typed twice."""

    again = forms.CharField(
        label=_("Password again"),
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
    code = forms.CharField(
        label=_("Set-up code"),
        help_text=_("Shown in the terminal where Deftdeck is running."),
        widget=forms.TextInput(attrs={"autocomplete": "off", "autocapitalize": "characters"}),
    )

    def __init__(self, *args: Any, needs_code: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if not needs_code:
            del self.fields["code"]

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.cleaned_data.get("new_password", again):
            raise forms.ValidationError(_("The two passwords differ."))
        return again

    def clean_code(self) -> str:
        if not setup_code.matches(self.cleaned_data["code"]):
            raise forms.ValidationError(_("That is not the code shown in the terminal."))
        return ""


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["full_name", "credentials"]


class PinForm(forms.Form):
    pin = forms.CharField(
        label=_("New PIN"),
        validators=[validate_pin],
        help_text=_("4 to 8 digits. You type it to leave child mode."),
        widget=forms.PasswordInput(attrs={"inputmode": "numeric", "autocomplete": "off"}),
    )
