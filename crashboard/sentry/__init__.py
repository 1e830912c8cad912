"""The protocol of Sentry's SDKs and of sentry-cli."""
