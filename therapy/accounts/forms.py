from datetime import datetime
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.forms import UsernameField
from django.core.paginator import Page, Paginator
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from therapy.accounts import setup_code
from therapy.accounts.logos import logo_from
from therapy.accounts.models import Clinic, Logo, Role, User
from therapy.accounts.npi import validate_npi
from therapy.accounts.services import LONGEST_PASSWORD, validate_new_password, validate_pin
from therapy.measures.scales import Assistance


def _time_zones() -> list[tuple[str, str]]:
    names = sorted(available_timezones() - {"localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in names]


def _password(label: Any, autocomplete: str, **options: Any) -> forms.CharField:
    field = forms.CharField(
        label=label,
        strip=False,
        max_length=LONGEST_PASSWORD,
        widget=forms.PasswordInput(attrs={"autocomplete": autocomplete}),
        **options,
    )
    del field.widget.attrs["maxlength"]  # a browser would cut a pasted one short, unseen
    return field


def _new_password(label: Any) -> forms.CharField:
    advice = _("At least 8 characters, and not a common one.")
    return _password(label, "new-password", validators=[validate_new_password], help_text=advice)


def _pin(label: Any, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"inputmode": "numeric", "autocomplete": "off"})
    return forms.CharField(label=label, max_length=100, widget=widget, **options)


def _code(help_text: Any = "") -> forms.CharField:
    attributes = {"autocomplete": "one-time-code", "autocapitalize": "characters"}
    return forms.CharField(
        label=_("Code"), max_length=40, help_text=help_text, widget=forms.TextInput(attributes)
    )


def _typed_twice(form: forms.BaseForm) -> str:
    again: str = form.cleaned_data["again"]
    if again != form.cleaned_data.get("new_password", again):
        raise forms.ValidationError(_("The two passwords differ."))
    return again


class ClinicForm(forms.ModelForm):
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_time_zones)

    class Meta:
        model = Clinic
        fields = ["name", "time_zone", "paper"]
        help_texts = {"name": _("Printed at the top of reports.")}


class UserForm(forms.ModelForm):
    """Only validates: a service stores the user."""

    class Meta:
        model = User
        fields = ["full_name", "credentials", "username"]
        field_classes: dict[str, Any] = {"username": UsernameField}

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("That user name is taken."))
        return username

    def user_fields(self) -> dict[str, Any]:
        names = ColleagueForm.Meta.fields
        given = {name: self.cleaned_data[name] for name in names if name in self.cleaned_data}
        if "new_password" in self.cleaned_data:
            given["password"] = self.cleaned_data["new_password"]
        return given


class NpiField(forms.CharField):
    """Takes the spaces and hyphens that people group digits with."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def __init__(self, **options: Any) -> None:
        help_text = _("National Provider Identifier. Logs print it, with the license number.")
        super().__init__(**options | {"max_length": None, "help_text": help_text})

    def to_python(self, value: Any) -> str:
        npi = "".join((super().to_python(value) or "").replace("-", " ").split())
        if npi:
            validate_npi(npi)
        return npi


class _WithNumbers(forms.ModelForm):
    """Once a license number or NPI has been replaced, she can say that it was only mistyped."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, earlier in self.instance.earlier_numbers.items():
            number, until = earlier[-1]
            day = date_format(timezone.localdate(datetime.fromisoformat(until)))
            self.fields[self._box(name)] = forms.BooleanField(
                label=_("%(number)s, replaced on %(day)s, was a mistake")
                % {"number": number, "day": day},
                required=False,
                help_text=_("Otherwise logs print it for the notes signed before then."),
            )

    @property
    def mistaken(self) -> list[str]:
        names = self.instance.earlier_numbers
        return [name for name in names if self.cleaned_data[self._box(name)]]

    def _box(self, name: str) -> str:
        """Numbered, so that a form that is sent twice does not strike out the number before."""
        return f"mistaken_{name}_{len(self.instance.earlier_numbers[name])}"


class ColleagueForm(_WithNumbers, UserForm):
    class Meta(UserForm.Meta):
        fields = [*UserForm.Meta.fields, "role", "supervisor", "license_number", "npi"]
        field_classes = {**UserForm.Meta.field_classes, "npi": NpiField}
        help_texts = {"supervisor": _("For an assistant: who co-signs her notes.")}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        supervisor = self.fields["supervisor"]
        assert isinstance(supervisor, forms.ModelChoiceField)
        able = User.objects.filter(is_active=True).exclude(role=Role.ASSISTANT)
        present = User.objects.filter(pk=self.instance.supervisor_id)
        supervisor.queryset = (able | present).exclude(pk=self.instance.pk)
        supervisor.empty_label = _("Nobody")
        supervisor.label_from_instance = listed_name  # type: ignore[method-assign,assignment]

    def clean(self) -> None:
        super().clean()
        # An assistant who becomes a therapist no longer has a supervisor.
        if "supervisor" not in self.changed_data and self.cleaned_data.get("role") != "assistant":
            self.cleaned_data["supervisor"] = None


class NewColleagueForm(ColleagueForm):
    new_password = _new_password(_("First password"))
    field_order = ["full_name", "credentials", "username", "new_password"]


def listed_name(user: User) -> str:
    """Two people in a district can share a name."""
    return f"{user.full_name} ({user.username})" if user.full_name else user.username


class FirstUserForm(UserForm):
    new_password = _new_password(_("Password"))
    again = _password(_("Password again"), "new-password")
    code = forms.CharField(
        label=_("Set-up code"),
        max_length=40,
        help_text=_("Shown on the computer that runs Deftdeck."),
        widget=forms.TextInput(attrs={"autocomplete": "off", "autocapitalize": "characters"}),
    )

    def __init__(self, *args: Any, needs_code: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if not needs_code:
            del self.fields["code"]

    def clean_again(self) -> str:
        return _typed_twice(self)

    def clean_code(self) -> str:
        if not setup_code.matches(self.cleaned_data["code"]):
            raise forms.ValidationError(_("That is not the code that the computer shows."))
        return ""


class ProfileForm(_WithNumbers):
    class Meta:
        model = User
        fields = ["full_name", "credentials", "license_number", "npi"]
        field_classes = {"npi": NpiField}


class SignInForm(forms.Form):
    username = UsernameField(
        label=_("User name"), max_length=150, widget=forms.TextInput(attrs={"autofocus": True})
    )
    password = _password(_("Password"), "current-password")


class CodeForm(forms.Form):
    code = _code(_("The six digits in your authenticator app, or one of your recovery codes."))

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["code"].widget.attrs["autofocus"] = True


class UnlockForm(forms.Form):
    """Unlocks an idle screen, or signs her in again if her sign-in has ended."""

    username = UsernameField(max_length=150, required=False)
    password = _password(_("PIN or password"), "current-password")
    code = forms.CharField(max_length=40, required=False)


class ConfirmedForm(forms.Form):
    """For a change that somebody passing an unlocked tablet must not make."""

    old_password = _password(_("Your password"), "current-password")


class NewPinForm(forms.Form):
    pin = _pin(_("New PIN"), validators=[validate_pin], help_text=_("4 to 8 digits."))
    pin_again = _pin(_("New PIN again"))

    def clean_pin_again(self) -> str:
        again: str = self.cleaned_data["pin_again"]
        if again != self.cleaned_data.get("pin", again):
            raise forms.ValidationError(_("The two PINs differ."))
        return again


class PinForm(ConfirmedForm, NewPinForm):
    field_order = ["pin", "pin_again"]


class NewPasswordForm(forms.Form):
    new_password = _new_password(_("New password"))
    again = _password(_("New password again"), "new-password")

    def clean_again(self) -> str:
        return _typed_twice(self)


class PasswordForm(ConfirmedForm, NewPasswordForm):
    field_order = ["old_password"]


class AuthenticatorForm(ConfirmedForm):
    code = _code(_("The six digits that the app now shows."))
    field_order = ["code"]


class ClinicSettingsForm(ClinicForm):
    hidden_assistance = forms.TypedMultipleChoiceField(
        label=_("Levels of help to hide"),
        help_text=_("Levels that you never use are left off the session screen."),
        choices=Assistance.choices,
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta(ClinicForm.Meta):
        fields = [
            *ClinicForm.Meta.fields,
            "hidden_assistance",
            "assistants_need_cosign",
            "bills_units",
            "idle_minutes",
            "requires_authenticator",
        ]
        help_texts = {
            **ClinicForm.Meta.help_texts,
            "idle_minutes": _(
                "A game stays open. So does the session on screen, "
                "until 30 minutes past its planned end."
            ),
            "requires_authenticator": _("Each user sets one up at her next sign-in."),
        }

    def __init__(self, *args: Any, admin: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self._admin = admin
        self.fields["idle_minutes"].required = False

    def clean_idle_minutes(self) -> int:
        minutes: int = self.cleaned_data["idle_minutes"] or self.instance.idle_minutes
        return minutes

    def clean_requires_authenticator(self) -> bool:
        is_required: bool = self.cleaned_data["requires_authenticator"]
        is_new = is_required and not self.instance.requires_authenticator
        if is_new and not self._admin.authenticator_key:
            raise forms.ValidationError(_("Set up your own first, under Account."))
        return is_required


class LogoForm(forms.Form):
    logo = forms.FileField(
        label=_("Picture"),
        help_text=_("PNG, JPEG, GIF or WebP, up to 5 MB. A wide, dark logo prints best."),
        widget=forms.FileInput(attrs={"accept": "image/png,image/jpeg,image/gif,image/webp"}),
        error_messages={"required": _("Choose a picture first.")},
    )

    def clean_logo(self) -> Logo:
        return logo_from(self.cleaned_data["logo"])


class SearchForm(forms.Form):
    """Sent by POST, since a name must not go into an address."""

    words = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.SearchInput(attrs={"autocomplete": "off", "autocorrect": "off"}),
    )

    def wanted(self, name: str) -> str:
        self.is_valid()  # a field that is not valid narrows nothing
        return self.cleaned_data.get(name, "") if self.is_bound else ""

    def page_of(self, found: Any, size: int) -> Page:
        return Paginator(found, size).get_page(self.data.get("page"))


class UserSearch(SearchForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["words"].label = _("Search by name or role")
