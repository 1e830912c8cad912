"""The brief: an issue as one Markdown document, for whoever is to fix it."""

from crashboard.brief.compose import brief_of, crashes_to_show

__all__ = ["brief_of", "crashes_to_show"]
