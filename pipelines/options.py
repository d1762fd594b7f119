"""Every command's settings, validated once. Options and job-file keys are both made from these."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from relex import storage
from relex.errors import UsageError, explain
from relex.models.settings import ABLATIONS, SETTINGS, Vote, make_settings
from relex.task import Task, TypePair, type_pair

if TYPE_CHECKING:
    from relex.api import Reading
    from relex.entities import MentionSources


def _absolute(path: str, info: ValidationInfo) -> str:
    if not path.strip():
        raise ValueError("the path is empty")
    return storage.absolute(path, info.context or ".")


def _folder(path: str) -> str:
    if os.path.isfile(path):
        raise ValueError(f"{path} is a file, and a folder is needed")
    return path


def _resource(spec: str, info: ValidationInfo) -> str:
    """Make the path in a file's name, or in `spacy:FOLDER`, absolute."""
    kind, colon, name = spec.partition(":")
    if kind not in ("spacy", "stanza") or not colon:
        return _absolute(spec, info)
    folder = storage.absolute(name, info.context or ".")
    return f"{kind}:{folder}" if name and os.path.isdir(folder) else spec


def _parser(spec: str) -> str:
    kind, _, name = spec.partition(":")
    if kind not in ("spacy", "stanza") or not name:
        raise ValueError(f"{spec!r} names no parser. Write spacy:NAME or stanza:PACKAGE")
    return spec


def _type_pair(value: str) -> TypePair:
    first, _, second = str(value).partition(":")
    if not first or not second:
        raise ValueError(f"{value!r} is not TYPE:TYPE, such as Chemical:Disease")
    return type_pair(first, second)


def _picture(path: str) -> str:
    if not path.lower().endswith((".png", ".svg", ".pdf")):
        raise ValueError(f"{path} must end in .png, .svg or .pdf")
    return path


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _assignment(value: Any) -> tuple[str, str]:
    name, _, assigned = str(value).partition("=")
    if not name or not assigned:
        raise ValueError(f"{value!r} needs a name, an equals sign and a value")
    return name, assigned


def _assignments(value: Any) -> Any:
    """A job file may give a table in place of a list of NAME=VALUE."""
    return [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else _listed(value)


def _ner(spec: str, info: ValidationInfo) -> str:
    """Make the path absolute, if the model is a folder."""
    name = spec.removeprefix("spacy:").removeprefix("hf:")
    folder = storage.absolute(name, info.context or ".")
    return spec.removesuffix(name) + folder if name and os.path.isdir(folder) else spec


def _all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Path = Annotated[str, AfterValidator(_absolute)]
Folder = Annotated[Path, AfterValidator(_folder)]
Paths = Annotated[list[Path], BeforeValidator(_listed)]
Names = Annotated[list[str], BeforeValidator(_listed)]
Count = Annotated[int, Field(ge=1, le=1000)]
Resource = Annotated[str, AfterValidator(_resource)]
ParserSpec = Annotated[str, AfterValidator(_parser), AfterValidator(_resource)]

_METRIC_HELP = "micro, macro or a corpus's official one. [default: by the gold format]"


def option(default: Any, help_: str, metavar: str | None = None, **hints: Any) -> Any:
    """A field that is also an option. With `argument=True` it is given by position."""
    return Field(default, description=help_, json_schema_extra={"metavar": metavar, **hints})


class Options(BaseModel, frozen=True, extra="forbid", defer_build=True, validate_default=True):
    @classmethod
    def build(cls, values: Mapping[str, Any], base: str = ".", place: str = "") -> Self:
        """Validate values. Relative paths start at `base`; `place` begins an error message."""
        try:
            return cls.model_validate(values, context=base)
        except ValidationError as error:
            raise UsageError(f"{place}{explain(error)}.") from error


class ReadOptions(Options, frozen=True):
    inputs: Paths = option(..., "Files, folders, globs or archives.", "INPUT...", argument=True)
    format: str | None = option(
        None, "The input's format, where its name and first record leave doubt.", "NAME"
    )


class MentionOptions(Options, frozen=True):
    dictionary: Annotated[
        list[Annotated[tuple[str, Path], BeforeValidator(_assignment)]],
        BeforeValidator(_assignments),
    ] = option([], "Find mentions of a type by the names in a file. Repeatable.", "TYPE=FILE")
    all_names: bool = option(False, "Match a dictionary's everyday words too, such as lead.")
    ner: Annotated[str, AfterValidator(_ner)] | None = option(
        None, "Find mentions with a spaCy or Hugging Face model, by name or folder.", "MODEL"
    )
    type_map: Annotated[
        list[Annotated[tuple[str, str], BeforeValidator(_assignment)]],
        BeforeValidator(_assignments),
    ] = option([], "Rename a mention type, whatever its source. Repeatable.", "OLD=NEW")
    drop_mentions: bool = option(False, "Ignore the input's own mentions.")

    def mentions(self) -> "MentionSources":
        from relex.entities import MentionSources

        return MentionSources(
            tuple(self.dictionary),
            self.all_names,
            self.ner,
            tuple(self.type_map),
            self.drop_mentions,
        )


class RunOptions(MentionOptions, ReadOptions, frozen=True):
    id_column: str | None = option(
        None, "A table's id column. [default: id, doc_id or pmid]", "NAME"
    )
    text_column: Names = option(
        [], "A table's text column. Repeatable. [default: text, or title and abstract]", "NAME"
    )
    parser: ParserSpec | None = option(
        None,
        "spacy:NAME or stanza:PACKAGE. [default: the model's or the parsed input's, "
        "or else spacy:en_core_web_lg]",
        "PARSER",
    )
    workers: PositiveInt | None = option(None, "Worker processes. [default: all cores]", "N")
    on_duplicate: Literal["error", "first", "last"] = option(
        "error", "What to do when one id has two contents."
    )

    def reading(self) -> "Reading":
        from relex.api import Reading
        from relex.formats.records import Columns

        return Reading(
            self.format, Columns(self.id_column, tuple(self.text_column)), self.mentions()
        )

    @property
    def cores(self) -> int:
        return self.workers or _all_cores()


class ParseOptions(RunOptions, frozen=True):
    out: Folder = option(..., "The folder for documents and candidates.", "DIR")
    pair: Annotated[
        list[Annotated[TypePair, BeforeValidator(_type_pair)]], BeforeValidator(_listed)
    ] = option(
        [], "Keep only pairs of these mention types. Repeatable. [default: all]", "TYPE:TYPE"
    )


class LabelledOptions(RunOptions, frozen=True):
    symmetric: Names = option([], "A relation type that has no direction. Repeatable.", "TYPE")
    task: Task | None = None  # in job files only


class StatsOptions(LabelledOptions, frozen=True):
    test: Paths = option([], "Test documents, to describe beside the others.", "INPUT")
    plot: Annotated[Path, AfterValidator(_picture)] | None = option(
        None, "Draw the shares in a .png, .svg or .pdf file.", "FILE"
    )
    as_json: bool = option(False, "Print JSON.", name="json")


class FitOptions(LabelledOptions, frozen=True):
    dev: Paths = option(
        [], "Documents for early stopping. [default: a share of the input]", "INPUT"
    )
    seed: Annotated[int, Field(ge=0, lt=2**63)] = option(0, "Fixes the result.", "N")
    vectors: Resource | None = option(
        None, "Word vectors: a fastText or word2vec file, or spacy:NAME. [default: spaCy's]", "FILE"
    )
    set: dict[str, Any] = option(
        {}, "Change one of the architecture's settings. Repeatable.", "KEY=VALUE"
    )
    ray_address: str | None = option(
        None, "A running Ray to train on. [default: start a local one]", "ADDRESS"
    )


class TrainOptions(FitOptions, frozen=True):
    out: Folder = option(..., "The folder for the model.", "MODEL")
    arch: str = option("mass", f"The architecture: {', '.join(SETTINGS)}.", "NAME")
    members: Count = option(5, "Members of the ensemble.", "N")
    vote: Vote = option("majority", "Strict majority, or probabilities weighted by dev F1.")
    overwrite: bool = option(False, "Replace the model that is there.")

    @model_validator(mode="after")
    def _settings_exist(self) -> Self:
        make_settings(self.arch, self.set)
        return self


class AblateOptions(FitOptions, frozen=True):
    out: Folder = option(..., "The folder for the table, the plot and each variant's model.", "DIR")
    test: Paths = option([], "Documents to score on. [default: the held-out ones]", "INPUT")
    seeds: Count = option(3, "Runs of each variant.", "N")
    variant: Names = option(
        [], f"One of {', '.join(ABLATIONS)}. Repeatable. [default: all]", "NAME"
    )
    metric: str | None = option(None, _METRIC_HELP, "NAME")


class ModelOptions(Options, frozen=True):
    model: Folder = option(..., "The folder that `relex train` wrote.", "MODEL")
    vote: Vote | None = option(None, "How the members decide. [default: the model's]")
    rules: Literal["cdr", "ddi", "scienceie"] | None = option(
        None, "Apply the MASS paper's rules for that corpus."
    )
    hierarchy: Path | None = option(None, "Concepts and their parents, for --rules cdr.", "FILE")

    @model_validator(mode="after")
    def _hierarchy_has_a_use(self) -> Self:
        if self.hierarchy and self.rules != "cdr":
            raise ValueError("--hierarchy needs --rules cdr")
        return self


class ExtractOptions(ModelOptions, RunOptions, frozen=True):
    out: Folder | None = option(None, "The store to publish in.", "STORE")
    append: bool = option(
        False, "Add to the last release's inputs. A document revises one of the same id."
    )
    replace: bool = option(False, "Drop those inputs of the last release that this call lacks.")
    allow_shrink: bool = option(False, "Publish even if over a fifth of the documents go.")
    limit: PositiveInt | None = option(
        None, "Print the relations of the first N documents and publish nothing.", "N"
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.append and self.replace:
            raise ValueError("give --append or --replace, not both")
        if self.out is None and self.limit is None:
            raise ValueError("give --out STORE, or --limit N for a preview")
        return self


class PredictOptions(MentionOptions, ModelOptions, frozen=True):
    text: str = option(..., "The text.", "TEXT", argument=True)
    parser: ParserSpec | None = option(
        None, "Where the model's parser is, if it has moved.", "PARSER"
    )
    as_json: bool = option(False, "Print each relation as a line of JSON.", name="json")


class EvaluateOptions(ReadOptions, frozen=True):
    inputs: Paths = option(..., "Labelled documents.", "GOLD...", argument=True)
    relations: Folder = option(..., "The store to score.", "STORE")
    metric: str | None = option(None, _METRIC_HELP, "NAME")
    within_sentence: bool = option(False, "Score only the pairs that share a sentence.")
    document_level: bool = option(
        False, "Match mentions by concept, or else by name, wherever they stand."
    )
    exact_mentions: bool = option(False, "Do not let equivalent mentions stand for each other.")
    errors: bool = option(False, "List the mistakes by cause, with sentences and paths.")
    as_json: bool = option(False, "Print JSON.", name="json")


class JobOptions(Options, frozen=True):
    job: Path = option(..., "The job file.", "JOB.toml", argument=True)


class DemoOptions(Options, frozen=True):
    out: Folder = option("relex-demo", "The folder for what the demo writes.", "DIR")
