"""Word vectors as one memory-mapped table, whatever their source.

spaCy's are exported once into the cache and named by digest. A user's own go into the model.
"""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.numpy import save_file

from .. import storage
from ..cache import cached
from ..errors import RelexError, UsageError
from ..formats.records import DAMAGE, InputFile, plain_name
from ..hashing import digest, file_digest, number
from ..parsing import DEFAULT_PARSER, spacy_parser

_TABLE = "table.safetensors"
_ROOT_MEAN_SQUARE = 0.4


class VectorsId(BaseModel, frozen=True):
    """`own` vectors travel in the model. Others are exported again from the spaCy model `spec`."""

    spec: str
    digest: str
    own: bool


class Vectors:
    """Looks up any word, seen in training or not."""

    def __init__(self, path: str) -> None:
        from safetensors.torch import load_file  # Unlike NumPy's loader, it maps the file.

        self.path = path
        self._arrays = {name: tensor.numpy() for name, tensor in load_file(path).items()}

    @property
    def width(self) -> int:
        return int(self._arrays["vectors"].shape[1])

    def look_up(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return vectors of one length, whatever their source.

        An unknown word takes its lower case's vector, or else its subwords' (fastText), or zeros.
        """
        rows = self._rows(words)
        unknown = np.flatnonzero(rows < 0).tolist()
        rows[unknown] = self._rows([words[i].lower() for i in unknown])
        vectors = self._arrays["vectors"][rows].astype(np.float32)
        for i in np.flatnonzero(rows < 0).tolist():
            vectors[i] = self._from_subwords(words[i])
        scale = np.sqrt(np.square(vectors).mean(axis=1, keepdims=True))
        return np.asarray(_ROOT_MEAN_SQUARE * vectors / np.maximum(scale, 1e-8), np.float32)

    def tabulate(self, words: Sequence[str]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Return the vectors of the distinct words, and each word's row among them."""
        rows: dict[str, int] = {}
        numbers = np.array([rows.setdefault(word, len(rows)) for word in words], np.int64)
        return self.look_up(list(rows)), numbers

    def _rows(self, words: Sequence[str]) -> NDArray[np.int64]:
        keys, wanted = self._arrays["keys"], np.array([number(word) for word in words], np.int64)
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[found] == wanted, self._arrays["rows"][found], -1)

    def _from_subwords(self, word: str) -> NDArray[np.float32] | float:
        if "subwords" not in self._arrays:
            return 0.0
        from gensim.models.fasttext import ft_ngram_hashes

        subwords = self._arrays["subwords"]
        buckets = ft_ngram_hashes(word, *self._arrays["subword_lengths"].tolist(), len(subwords))
        return np.asarray(subwords[buckets].sum(axis=0, dtype=np.float32))


def default_vectors(parser: str) -> str:
    """Return the parser's own vectors if it has any, or else the default parser's."""
    kind, _, name = parser.partition(":")
    if (
        kind == "spacy"
        and parser != DEFAULT_PARSER
        and spacy_parser.read_meta(spacy_parser.model_folder(name))[1]
    ):
        return parser
    return DEFAULT_PARSER


def prepare_vectors(spec: str) -> tuple[VectorsId, str]:
    """Convert `spacy:NAME` or a vector file, once; return its identity and the table's path."""
    name = spec.removeprefix("spacy:")
    if name == spec:
        if not storage.exists(spec):
            raise UsageError(
                f"{spec}: there is no such file. --vectors takes a file or spacy:NAME."
            )
        key, own = storage.at(spec).fingerprint(spec), True
    else:
        own = not name.isidentifier()
        key = file_digest(spacy_parser.model_folder(name) / "vocab/vectors") if own else ""

    def export(folder: Path) -> None:
        rows, arrays = _read_file(spec) if name == spec else _read_spacy(name)
        write_table(folder / _TABLE, rows, arrays)
        (folder / "digest").write_text(file_digest(folder / _TABLE))

    folder = cached(f"vectors/{digest(key) if own else name}", export)
    return VectorsId(spec=spec, digest=(folder / "digest").read_text(), own=own), str(
        folder / _TABLE
    )


def own_table_path(model: str, vectors: VectorsId) -> str:
    return f"{model}/vectors/{vectors.digest}.safetensors"


def find_vectors(model: str, vectors: VectorsId) -> str:
    """Return the local path of a model's vectors, after fetching or exporting them if need be."""
    if not vectors.own:
        found, path = prepare_vectors(vectors.spec)
        if found.digest != vectors.digest:
            raise RelexError(
                f"{model} was trained with other word vectors than {vectors.spec} has here. "
                "Install the version of that spaCy model that training used."
            )
        return path
    source = own_table_path(model, vectors)
    if not storage.is_remote(source):
        return source
    folder = cached(f"vectors/{vectors.digest}", lambda to: storage.copy(source, str(to / _TABLE)))
    return str(folder / _TABLE)


def write_table(path: Path, rows: Mapping[str, int], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write vectors with the row of each word, sorted by the word's hash for binary search."""
    keys = np.array([number(word) for word in rows], np.int64)
    order = np.argsort(keys)
    index: dict[str, NDArray[Any]] = {
        "keys": keys[order],
        "rows": np.array(list(rows.values()), np.int32)[order],
    }
    save_file(index | dict(arrays), path)


def _halved(vectors: NDArray[Any]) -> NDArray[np.float16]:
    return np.ascontiguousarray(vectors, dtype=np.float16)


def _read_spacy(name: str) -> tuple[dict[str, int], dict[str, NDArray[Any]]]:
    from spacy.strings import get_string_id
    from spacy.vectors import Vectors as SpacyVectors

    folder = spacy_parser.model_folder(name)
    if not spacy_parser.read_meta(folder)[1]:
        raise RelexError(f"The spaCy model {name} has no word vectors. Try {DEFAULT_PARSER}.")
    table = SpacyVectors().from_disk(folder / "vocab")
    words = json.loads((folder / "vocab/strings.json").read_bytes())
    keys = {word: get_string_id(word) for word in words}
    rows = {word: table.key2row[key] for word, key in keys.items() if key in table.key2row}
    return rows, {"vectors": _halved(table.data)}


def _read_file(path: str) -> tuple[dict[str, int], dict[str, NDArray[Any]]]:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    with storage.local_copy(path) as local, storage.scratch() as folder:
        if plain_name(path) != path:  # gensim misreads a compressed fastText model
            with InputFile(path, local).open() as packed, open(f"{folder}/plain", "wb") as plain:
                shutil.copyfileobj(packed, plain)
            local = plain.name
        with open(local, "rb") as file:
            head = file.readline(100_000)
        try:
            if head.startswith((793712314).to_bytes(4, "little")):  # fastText's magic number
                table = load_facebook_vectors(local)
            else:
                binary = plain_name(path).lower().endswith(".bin")
                table = KeyedVectors.load_word2vec_format(
                    local,
                    binary=binary,
                    no_header=not binary and len(head.split()) > 2,
                    encoding="utf-8-sig",
                    unicode_errors="replace",
                )
            if not len(table) or not np.isfinite(_halved(table.vectors)).all():
                raise ValueError("it has no words, or numbers that are out of range")
        except (ValueError, AssertionError, NotImplementedError, *DAMAGE) as error:
            raise RelexError(
                f"{path} cannot be read as word vectors: {error}\n"
                "Give fastText's .bin or .vec, or word2vec's .bin or text format."
            ) from error
    arrays: dict[str, NDArray[Any]] = {"vectors": _halved(table.vectors)}
    if getattr(table, "bucket", 0):
        arrays["subwords"] = _halved(table.vectors_ngrams)
        arrays["subword_lengths"] = np.array([table.min_n, table.max_n])
    return dict(table.key_to_index), arrays
