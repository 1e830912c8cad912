"""The way from a frame to its source: a project's repository, links, and lines to show."""
