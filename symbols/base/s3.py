"""The storage backend for S3. It needs the extra `s3`, so only the settings name it."""

from http import HTTPStatus
from typing import Any

from botocore.exceptions import ClientError
from storages.backends.s3 import S3Storage

from symbols.base.errors import MissingBucketError


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Tells a missing bucket from a missing file. django-storages takes every 404 for the file."""

    def _open(self, name: str, mode: str = "rb") -> Any:
        try:
            return super()._open(name, mode)
        except FileNotFoundError:
            self._require_bucket()
            raise

    def exists(self, name: str) -> bool:
        if super().exists(name):
            return True
        self._require_bucket()
        return False

    def delete(self, name: str) -> None:
        super().delete(name)
        self._require_bucket()

    def _require_bucket(self) -> None:
        try:
            self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if status == HTTPStatus.NOT_FOUND:
                raise MissingBucketError(
                    f"The storage has no bucket {self.bucket_name!r}. "
                    "Create it, or correct CRASHBOARD_STORAGE_URL."
                ) from error
            # A key that is limited to one prefix may not ask about the whole bucket.
            if status != HTTPStatus.FORBIDDEN:
                raise
