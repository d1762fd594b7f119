"""Storage on S3 and its likes. Endpoint, region and credentials are boto3's own settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .errors import RelexError
from .storage import scratch

_CURE = "Check the bucket's name, AWS_ENDPOINT_URL and your AWS credentials."


class _LostRaceError(RelexError):
    """A conditional write found the object changed."""


@cache
def _client() -> Any:
    return boto3.client("s3", config=Config(retries={"mode": "standard", "max_attempts": 4}))


@contextmanager
def _object(path: str) -> Iterator[dict[str, str]]:
    """Yield a path as boto3's arguments, and turn boto3's errors into ours."""
    bucket, _, key = path.removeprefix("s3://").partition("/")
    try:
        yield {"Bucket": bucket, "Key": key}
    except ClientError as error:
        code = error.response["Error"]["Code"]
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError(2, "No such file", path) from error
        if code in ("PreconditionFailed", "ConditionalRequestConflict"):
            raise _LostRaceError(path) from error
        raise RelexError(f"{path}: {error}\n{_CURE}") from error
    except (BotoCoreError, Boto3Error) as error:
        raise RelexError(f"{path}: {error}\n{_CURE}") from error


def _matches(parts: list[str], patterns: list[str]) -> bool:
    """Match as a shell does: `*` stays within one folder and `**` crosses any number."""
    if not patterns:
        return not parts
    if patterns[0] == "**":
        return any(_matches(parts[skip:], patterns[1:]) for skip in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], patterns[0]) and _matches(parts[1:], patterns[1:])


class S3Storage:
    def read(self, path: str) -> bytes:
        with _object(path) as where:
            return bytes(_client().get_object(**where)["Body"].read())

    def size(self, path: str) -> int | None:
        try:
            with _object(path) as where:
                return _client().head_object(**where)["ContentLength"] if where["Key"] else None
        except FileNotFoundError:
            return None

    def fingerprint(self, path: str) -> str:
        with _object(path) as where:
            return str(_client().head_object(**where)["ETag"])

    def files(self, folder: str) -> dict[str, int]:
        with _object(f"{folder}/") as where:
            pages = _client().get_paginator("list_objects_v2")
            return {
                f"s3://{where['Bucket']}/{entry['Key']}": entry["Size"]
                for page in pages.paginate(Bucket=where["Bucket"], Prefix=where["Key"])
                for entry in page.get("Contents", ())
                if not entry["Key"].endswith("/")
            }

    def glob(self, pattern: str) -> list[str]:
        folder = re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]
        patterns = pattern.split("/")
        return [path for path in self.files(folder) if _matches(path.split("/"), patterns)]

    def delete(self, path: str) -> None:
        with _object(path) as where:
            _client().delete_object(**where)

    @contextmanager
    def local_copy(self, path: str) -> Iterator[str]:
        with scratch() as folder:
            with _object(path) as where:
                _client().download_file(Filename=f"{folder}/copy", **where)
            yield f"{folder}/copy"

    @contextmanager
    def writing(self, path: str) -> Iterator[str]:
        with scratch() as folder:
            yield f"{folder}/draft"
            with _object(path) as where:
                _client().upload_file(Filename=f"{folder}/draft", **where)

    def swap(self, path: str, expected: bytes | None, content: bytes) -> bool:
        try:
            with _object(path) as where:
                condition = {"IfNoneMatch": "*"}
                if expected is not None:
                    found = _client().get_object(**where)
                    if found["Body"].read() != expected:
                        return False
                    condition = {"IfMatch": found["ETag"]}
                _client().put_object(Body=content, **where, **condition)
        except FileNotFoundError:
            return False
        except _LostRaceError:
            # A retried request can lose to its own first attempt.
            return self.read(path) == content
        return True
