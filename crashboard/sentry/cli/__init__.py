"""What sentry-cli, and so the build plugins that run it, asks for under /api/0/."""
