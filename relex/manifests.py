"""The JSON file that describes a folder, is written last, and carries its format's version."""

from typing import ClassVar, Self

import orjson
from pydantic import BaseModel, ValidationError

from . import storage
from .errors import RelexError, explain


class Manifest(BaseModel, frozen=True):
    NAME: ClassVar[str]
    VERSION: ClassVar[int]

    @classmethod
    def find(cls, folder: str) -> Self | None:
        content = storage.read_if_present(f"{folder}/{cls.NAME}")
        return None if content is None else cls.decode(content, folder)

    @classmethod
    def decode(cls, content: bytes, folder: str) -> Self:
        path = f"{folder}/{cls.NAME}"
        try:
            fields = orjson.loads(content)
            version = fields["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            raise RelexError(f"{path} is damaged, or was not written by relex.") from error
        if version != cls.VERSION:
            raise RelexError(
                f"{path} has format version {version}, and this relex reads version "
                f"{cls.VERSION}. Upgrade relex."
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise RelexError(f"{path} is damaged: {explain(error)}.") from error

    def encode(self) -> bytes:
        fields = {"format_version": self.VERSION} | self.model_dump(mode="json")
        return orjson.dumps(fields, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    def save(self, folder: str) -> None:
        storage.write(f"{folder}/{self.NAME}", self.encode())
