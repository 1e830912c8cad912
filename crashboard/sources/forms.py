from typing import Any

from django import forms

from crashboard.sources import prefixes
from crashboard.sources.addresses import MAX_PASTED, kind_shown_by, read_address, without_secrets
from crashboard.sources.models import Repository


class AddressInput(forms.TextInput):
    def format_value(self, value: Any) -> str:
        return without_secrets(value or "")


class RepositoryForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=MAX_PASTED,
        widget=AddressInput({"placeholder": "https://github.com/acme/app", "autocomplete": "off"}),
        help_text="Any of its pages, or a Git remote. A password or token in it is dropped.",
    )
    kind = forms.ChoiceField(
        choices=[("", "As the address shows"), *Repository.Kind.choices],
        required=False,
        help_text="Choose one for a server of your own.",
    )
    prefixes = forms.CharField(
        label="Path prefixes",
        required=False,
        widget=forms.Textarea({"rows": 3, "class": "mono", "spellcheck": "false"}),
    )

    def __init__(self, data: Any, repository: Repository) -> None:
        # Left unchosen where it can be, so that it follows a new address.
        is_shown = repository.kind == kind_shown_by(repository.url)
        initial = {
            "url": repository.url,
            "kind": "" if is_shown else repository.kind,
            "prefixes": prefixes.as_lines(repository.path_prefixes),
        }
        super().__init__(data, initial=initial)
        self.repository = repository

    def clean_prefixes(self) -> str:
        text: str = self.cleaned_data["prefixes"]
        self.repository.path_prefixes = prefixes.read_lines(text)
        return text

    def clean(self) -> None:
        """Fill in the repository as far as the fields are valid, which is what a preview needs."""
        if "url" in self.cleaned_data:
            try:
                address = read_address(self.cleaned_data["url"], self.cleaned_data.get("kind", ""))
            except forms.ValidationError as error:
                self.add_error("url", error)
            else:
                self.repository.url, self.repository.kind = address
