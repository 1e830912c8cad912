from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from crashboard.accounts.forms import timezone_select
from crashboard.dashboard.forms.stale_edits import StaleEditsMixin
from ingest.grouping import Rules, RulesError
from ingest.grouping.pattern_check import check_grouping_patterns
from ingest.models import Project


def _patterns(example: str) -> forms.Textarea:
    return forms.Textarea(
        {"rows": 4, "class": "mono", "spellcheck": "false", "placeholder": example}
    )


class NewProjectForm(forms.ModelForm[Project]):
    slug = forms.SlugField(
        max_length=50,
        required=False,
        help_text="For URLs, commands and issue ids, and never changes. By default, the name.",
    )

    class Meta:
        model = Project
        fields = ["name", "slug", "timezone", "apple_platform"]
        widgets = {
            "name": forms.TextInput({"autofocus": True}),
            "timezone": timezone_select(),
        }

    def clean_slug(self) -> str:
        name = self.cleaned_data.get("name", "")
        slug: str = self.cleaned_data["slug"].lower() or slugify(name)[:50].strip("-")
        if name and not slug:
            raise forms.ValidationError("The name has no Latin letter or digit, so give a slug.")
        if Project.objects.filter(slug__iexact=slug).exists():
            raise forms.ValidationError(f"Another project has the slug “{slug}”.")
        return slug


class SettingsForm(StaleEditsMixin, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = [
            *("name", "timezone", "apple_platform"),
            *("joins_similar_stacks", "skip_patterns", "prefix_patterns"),
        ]
        widgets = {
            "timezone": timezone_select(),
            "skip_patterns": _patterns("acme::Check*\nmodule:liblogging.so"),
            "prefix_patterns": _patterns("acme::Buffer::*"),
        }

    def has_new_patterns(self) -> bool:
        """Tell whether both lists are valid, and one differs from what is stored."""
        names = ("skip_patterns", "prefix_patterns")
        if any(self.has_error(name) for name in names):
            return False
        return any(self.cleaned_data[name] != self.initial[name] for name in names)

    def clean_skip_patterns(self) -> str:
        return self._clean_patterns("skip")

    def clean_prefix_patterns(self) -> str:
        return self._clean_patterns("prefix")

    def _clean_patterns(self, kind: str) -> str:
        # A browser sends CRLF, which alone must not count as new rules and start a regroup.
        text: str = self.cleaned_data[f"{kind}_patterns"].replace("\r\n", "\n")
        try:
            Rules.extended(**{kind: text})
            # A list that was stored unchecked must not stand in the way of other settings.
            if text != self.initial[f"{kind}_patterns"]:
                check_grouping_patterns(text, f"{kind.title()} patterns")
        except RulesError as error:
            raise forms.ValidationError(str(error)) from None
        return text


class DeleteForm(forms.Form):
    slug = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autofocus": True}))

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        super().__init__(data)
        self.project = project
        self.fields["slug"].label = f"Type “{project.slug}” to confirm"

    def clean_slug(self) -> str:
        if self.cleaned_data["slug"] != self.project.slug:
            raise forms.ValidationError(f"That is not “{self.project.slug}”. Nothing was deleted.")
        return self.project.slug
