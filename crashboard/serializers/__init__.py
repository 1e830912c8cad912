"""Crashes and issues as JSON, for the API, exports, webhooks and `crashboard symbolicate`."""
