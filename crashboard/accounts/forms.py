from functools import cache
from typing import Any
from uuid import uuid4
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.utils.choices import CallableChoiceIterator

from crashboard.accounts.models import Scope, User
from ingest.models import Project

EMAIL_HELP = "For digests, password links, assignments and mentions."
ROLE_HELP = "Viewers read. Members also upload and triage. Admins also manage and delete."


@cache
def _timezones() -> list[tuple[str, str]]:
    others = sorted(available_timezones() - {"UTC", "localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in ["UTC", *others]]


def timezone_select() -> forms.Select:
    # Listed on first use, because that opens some 600 files.
    return forms.Select(choices=CallableChoiceIterator(_timezones))


def _password(label: str, kind: str = "new-password", help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": kind})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or password is wrong. Both are case-sensitive.",
    }


class ResetForm(forms.Form):
    email = forms.EmailField(
        label="E-mail", widget=forms.EmailInput({"autocomplete": "email", "autofocus": True})
    )


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]  # generic only in the stubs
    new_password1 = _password("New password", help_text="At least 8 characters, and not common.")
    new_password2 = _password("New password again")


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    old_password = _password("Current password", "current-password")
    error_messages = {
        **PasswordChangeForm.error_messages,
        "password_incorrect": "That is not your current password.",
    }


class ProfileForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["email", "timezone", "wants_mail"]
        labels = {"email": "E-mail"}
        help_texts = {
            "email": EMAIL_HELP,
            "timezone": "For the times on every page. Charts count days in UTC.",
        }
        widgets = {"timezone": timezone_select()}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Whoever sets an address can have the server mail it.
        if not self.instance.allows(Scope.ADMIN):
            del self.fields["email"]


class AddressForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["email"]
        labels = {"email": "E-mail"}
        help_texts = {"email": EMAIL_HELP}


class NewUserForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["username", "email", "role"]
        labels = {"email": "E-mail"}
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "email": f"Optional. {EMAIL_HELP}",
            "role": ROLE_HELP,
        }

    def clean_username(self) -> str:
        username: str = User.normalize_username(self.cleaned_data["username"])
        if taken := User.objects.filter(username__iexact=username).first():
            raise forms.ValidationError(f"There is a user {taken.username} already.")
        return username

    def save(self, commit: bool = True) -> User:
        self.instance.set_unusable_password()
        return super().save(commit)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Who or what will use it, such as “CI”.")
    scopes = forms.MultipleChoiceField(
        choices=[(scope.value, f"{scope.label} ({scope.value})") for scope in Scope],
        initial=[Scope.UPLOAD],
        widget=forms.CheckboxSelectMultiple,
        help_text="A token that ships inside an app should have only “upload”.",
        error_messages={"required": "Choose at least one scope."},
    )
    project = forms.ModelChoiceField(
        Project.objects.all(), required=False, empty_label="All projects", to_field_name="slug"
    )
    form_id = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)
