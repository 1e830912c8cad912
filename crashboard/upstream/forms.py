"""Give the parent through `instance`, as in `FilingForm(data, instance=Filing(issue=issue))`."""

from django import forms

from crashboard.upstream.models import Filing, Library, OwnTracker

TRACKER_FIELDS = ["tracker_kind", "tracker_url", "template", "field"]


class FilingForm(forms.ModelForm[Filing]):
    class Meta:
        model = Filing
        fields = [
            "reference",
            "state",
            "workaround",
            "fixed_in_os",
            "fixed_in_library",
            "fixed_in_version",
        ]
        widgets = {"workaround": forms.Textarea({"rows": 2})}


class LibraryForm(forms.ModelForm[Library]):
    class Meta:
        model = Library
        fields = ["name", "symbols", "modules", *TRACKER_FIELDS]
        widgets = {"symbols": forms.Textarea({"rows": 3}), "modules": forms.Textarea({"rows": 3})}


class OwnTrackerForm(forms.ModelForm[OwnTracker]):
    class Meta:
        model = OwnTracker
        fields = TRACKER_FIELDS
