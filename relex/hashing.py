"""Hashes that are the same in every process and release."""

import hashlib
import os

import orjson


def digest(*parts: object) -> str:
    """Return 32 hexadecimal digits for values that JSON or a dataclass can hold."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def file_digest(path: str | os.PathLike[str]) -> str:
    """Return 32 hexadecimal digits for a local file's content."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def number(text: str) -> int:
    """Return an evenly spread 63-bit number for a text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
