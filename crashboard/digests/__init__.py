"""Subscriptions, and the mail that reports new crashes."""
