"""Comments as Markdown. Import this only to show one: the parser is large."""
