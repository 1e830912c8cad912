"""The issue search that the list page and the API share. docs/dashboard.md has its syntax."""
