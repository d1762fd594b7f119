"""`relex demo`: every command in turn, on a small model-labelled corpus."""

import shlex
from importlib.resources import files

from relex import storage
from relex.errors import UsageError

from ..options import (
    DemoOptions,
    EvaluateOptions,
    ExtractOptions,
    ParseOptions,
    PredictOptions,
    TrainOptions,
)
from . import evaluate, extract, parse, predict, train

_SENTENCE = (
    "<Chemical>Tramadol</Chemical> eased the <Disease>backache</Disease> "
    "but caused <Disease>vertigo</Disease>."
)


def run(options: DemoOptions) -> None:
    labelled, test, parsed, model, store = (
        f"{options.out}/{name}"
        for name in ("train.jsonl", "test.jsonl", "parsed", "model", "store")
    )
    for path in (labelled, test):
        content = (files("relex_pipelines") / "demo_corpus" / path.rpartition("/")[2]).read_bytes()
        if storage.read_if_present(path) not in (None, content):
            raise UsageError(f"{path} is not the demo's file. Give the demo another --out.")
        storage.write(path, content)

    _show("parse", labelled, "--out", parsed)
    parse.run(ParseOptions(inputs=[labelled], out=parsed))
    _show("train", parsed, "--out", model, "--members", "3", "--set", "epochs=4")
    train.run(
        TrainOptions(inputs=[parsed], out=model, members=3, set={"epochs": 4}), keep_if_same=True
    )
    _show("extract", test, "--model", model, "--out", store)
    extract.run(ExtractOptions(inputs=[test], model=model, out=store))
    _show("evaluate", test, "--relations", store)
    evaluate.run(EvaluateOptions(inputs=[test], relations=store))
    _show("predict", "--model", model, _SENTENCE)
    predict.run(PredictOptions(model=model, text=_SENTENCE))


def _show(*arguments: str) -> None:
    print(f"\n$ relex {shlex.join(arguments)}", flush=True)
