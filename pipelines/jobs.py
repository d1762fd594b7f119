"""Job files: a TOML table for each command, whose keys are that command's options."""

import os
import re
import tomllib
from typing import Any

from relex import storage
from relex.errors import UsageError

from .options import (
    AblateOptions,
    EvaluateOptions,
    ExtractOptions,
    Options,
    ParseOptions,
    StatsOptions,
    TrainOptions,
)

# In the order in which they run.
STEPS: dict[str, type[Options]] = {
    "parse": ParseOptions,
    "stats": StatsOptions,
    "train": TrainOptions,
    "ablate": AblateOptions,
    "extract": ExtractOptions,
    "evaluate": EvaluateOptions,
}


def read_job(path: str) -> dict[str, Options]:
    """Return each step's options, all validated. A key outside the tables is every step's."""
    content = storage.read_if_present(path)
    if content is None:
        raise UsageError(f"{path}: there is no such file.")
    try:
        job = _expand(tomllib.loads(content.decode("utf-8-sig")), path)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}") from error
    steps = {name: options for name, options in STEPS.items() if isinstance(job.get(name), dict)}
    shared = {key: value for key, value in job.items() if key not in steps}
    known = {key for options in steps.values() for key in options.model_fields}
    if not steps or not known.issuperset(shared):
        fault = (
            f"{min(set(shared) - known)} is no step, nor an option of the steps given"
            if shared
            else "it has no steps"
        )
        raise UsageError(
            f"{path}: {fault}. Steps are tables: {', '.join(f'[{name}]' for name in STEPS)}."
        )
    folder = path.rpartition("/")[0]
    return {
        name: options.build(
            {key: value for key, value in shared.items() if key in options.model_fields}
            | job[name],
            folder,
            f"{path}: [{name}] ",
        )
        for name, options in steps.items()
    }


def _expand(value: Any, path: str) -> Any:
    """Replace each `${NAME}` by that environment variable."""
    if isinstance(value, dict):
        return {key: _expand(item, path) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item, path) for item in value]
    try:
        return (
            re.sub(r"\$\{(\w+)\}", lambda name: os.environ[name[1]], value)
            if isinstance(value, str)
            else value
        )
    except KeyError as error:
        raise UsageError(
            f"{path} uses the environment variable {error.args[0]}, which is not set."
        ) from error
