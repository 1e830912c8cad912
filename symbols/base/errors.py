"""Errors that all three packages raise or handle."""


class OutageError(Exception):
    """Something that a job depends on is down, which is no fault of the job."""


class MissingBucketError(OutageError):
    """The storage's bucket does not exist, which says nothing about any one file."""


class TooLargeError(Exception):
    """An upload is over a limit. The message names the setting."""


class EmptyError(Exception):
    """An upload has no bytes."""
