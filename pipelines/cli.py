"""The command line. A command's module is imported only when it runs, so that help is instant."""

import io
import json
import os
import signal
import sys
from importlib import import_module
from types import FrameType
from typing import Any, Literal, NamedTuple, NoReturn, get_args, get_origin

import click


class Command(NamedTuple):
    options: str
    help: str


COMMANDS = {
    "demo": Command("DemoOptions", "Run the whole flow on a small bundled corpus."),
    "parse": Command(
        "ParseOptions", "Parse documents into Parquet shards of pairs with their paths."
    ),
    "train": Command("TrainOptions", "Fit an ensemble on labelled documents, parsed or not."),
    "extract": Command("ExtractOptions", "Find relations and publish them as a release."),
    "evaluate": Command("EvaluateOptions", "Score a release against gold relations."),
    "run": Command("JobOptions", "Run the steps of a job file, skipping what is up to date."),
    "stats": Command("StatsOptions", "Describe a labelled corpus: labels, negatives, paths."),
    "ablate": Command("AblateOptions", "Measure what each part of MASS is worth on a corpus."),
    "predict": Command(
        "PredictOptions",
        "Find the relations in one text.\n\nTag each mention with its type:\n\n"
        "\b\n  '<Chemical>Lithium</Chemical> caused <Disease>tremor</Disease>.'",
    ),
}


def _assignments(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, Any]:
    assigned = {}
    for text in values:
        key, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"{text!r} is not KEY=VALUE.")
        try:
            assigned[key] = json.loads(value)
        except ValueError:
            assigned[key] = value
    return assigned


def _parameter(name: str, field: Any) -> click.Parameter:
    """Make the option or argument for a field of `options.py`."""
    hints, kind = field.json_schema_extra, get_origin(field.annotation)
    if hints.get("argument"):
        return click.Argument(
            [name], metavar=hints["metavar"], nargs=-1 if kind is list else 1, required=True
        )
    literals = (
        each
        for each in (field.annotation, *get_args(field.annotation))
        if get_origin(each) is Literal
    )
    choices = [choice for literal in literals for choice in get_args(literal)]
    shown = not field.is_required() and type(field.default) in (str, int)
    return click.Option(
        [f"--{hints.get('name', name).replace('_', '-')}", name],
        help=field.description + (f" [default: {field.default}]" if shown else ""),
        metavar=hints["metavar"],
        required=field.is_required(),
        is_flag=field.annotation is bool,
        multiple=kind in (list, dict),
        type=click.Choice(choices) if choices else None,
        callback=_assignments if kind is dict else None,
    )


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(
                [(name, each.help.partition("\n")[0]) for name, each in COMMANDS.items()]
            )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        options = getattr(import_module(".options", __package__), COMMANDS[cmd_name].options)
        parameters = [
            _parameter(name, field)
            for name, field in options.model_fields.items()
            if field.json_schema_extra
        ]
        parameters.sort(key=lambda parameter: not parameter.required)

        def run(**values: Any) -> None:
            _run(
                cmd_name,
                options,
                {name: value for name, value in values.items() if value is not None},
            )

        return click.Command(
            cmd_name, params=parameters, callback=run, help=COMMANDS[cmd_name].help
        )


def _run(name: str, options: Any, values: dict[str, Any]) -> None:
    from relex.errors import RelexError, UsageError

    from .terminal import show_log

    def fail(message: object, status: int) -> NoReturn:
        click.echo(message, err=True)
        sys.exit(status)

    def terminate(_number: int, _frame: FrameType | None) -> None:
        raise KeyboardInterrupt("SIGTERM")

    # Work is spread over processes, so the numeric libraries must not add threads of their own.
    os.environ.update(
        dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    )
    signal.signal(signal.SIGTERM, terminate)
    show_log()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        valid = options.build(values)
        import_module(f".commands.{name}", __package__).run(valid)
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has left
    except (RelexError, OSError) as error:
        fail(f"Error: {error}", 2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt as stop:
        fail(
            "Stopped. Finished work is kept: run the same command to go on.",
            143 if stop.args else 130,
        )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="relex-pipelines", prog_name="relex")
def main() -> None:
    """Extract relations from documents, for a knowledge base.

    Paths may be local or s3://. Start with `relex demo`.
    """
