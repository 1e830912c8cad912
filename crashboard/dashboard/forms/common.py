"""What several forms share."""

from django import forms

MAX_ID = 2**63 - 1


def first_error(form: forms.BaseForm) -> str:
    name, errors = next(iter(form.errors.items()))
    return f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])
