"""Parse: a shard of documents in, the same with sentences and trees out, and its candidates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from .. import limits, tables
from ..hashing import digest
from ..parsing import load_parser
from ..parsing.candidates import Candidates, parse_documents
from .rows import candidate_row, parsed_row, read_shard
from .sources import Parsing

VERSION = 1  # of relex.parsing; tests/test_golden.py says when to raise it


@dataclass(frozen=True)
class ParseJob:
    """Writes `root/documents/NAME.parquet`, without the rows in `skip`."""

    shard: str
    parsing: Parsing
    root: str
    skip: tuple[int, ...] = ()
    with_candidates: bool = False

    @cached_property
    def name(self) -> str:
        parser, type_pairs = self.parsing.parser.identity, self.parsing.type_pairs
        return digest(VERSION, PurePosixPath(self.shard).stem, parser, type_pairs, self.skip)

    @property
    def path(self) -> str:
        return f"{self.root}/documents/{self.name}.parquet"

    @property
    def candidates_path(self) -> str:
        return f"{self.root}/candidates/{self.name}.parquet"

    def run(self) -> None:
        skip, type_pairs = set(self.skip), self.parsing.type_pairs
        documents = {
            row: parsed.document for row, parsed in read_shard(self.shard) if row not in skip
        }
        parsed = parse_documents(
            list(documents.values()), load_parser(self.parsing.parser), type_pairs
        )
        counts = {
            "sentences_parsed": sum(len(each.trees) for each in parsed),
            "sentences_too_long": sum(
                end - start > limits.SENTENCE_CHARACTERS
                for each in parsed
                for start, end in each.sentences
            ),
        }
        notes = {"parser": self.parsing.parser.identity, "type_pairs": type_pairs, "counts": counts}
        if self.with_candidates:
            candidates = [
                candidate_row(each.document.id, candidate)
                for each in parsed
                for candidate in Candidates(each).of_types(type_pairs)
            ]
            counts["candidates"] = len(candidates)
            tables.write(
                self.candidates_path, tables.from_rows(candidates, tables.CANDIDATES), notes
            )
        rows = [
            parsed_row(each) | {"row": row} for row, each in zip(documents, parsed, strict=True)
        ]
        tables.write(self.path, tables.from_rows(rows, tables.DOCUMENTS), notes)
