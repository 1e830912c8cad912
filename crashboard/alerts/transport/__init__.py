"""Handing a written message to its receiver, over HTTP or SMTP."""
