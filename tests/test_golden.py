"""Shards are reused by name, so a stage's output must not change while its version stays.

If a test here fails because you meant to change a stage, raise that stage's `VERSION`, and then
put the new version and hash here.
"""

import numpy as np
import torch
from helpers import PARSER, SMALL, doc, write_jsonl

from relex import entities, tables
from relex.formats.records import Columns
from relex.hashing import digest
from relex.inputs import find_groups
from relex.models.settings import make_settings
from relex.parsing import find_parser
from relex.shards import ingest, parse, vote
from relex.shards.rows import read_shard
from relex.shards.sources import Parsing, Source
from relex.task import infer_task
from relex.training.dataset import build_dataset

DOCUMENT = doc(
    'A case of <D id="D014202">tremor</D>. <C id="x:1">Lithium</C>-induced <D id="D014202">tremor</D> was seen, '
    'e.g. at night. It stopped when <C id="x:2">propranolol</C> lowered the <D id="x:3">high blood pressure</D>.',
    "causes x:1 MESH:D014202",
)


def test_each_stage_gives_what_its_version_gave(tmp_path, vectors):
    [group] = find_groups(str(write_jsonl(tmp_path / "a.jsonl", [DOCUMENT])))
    reading = ingest.IngestJob.plan(group, None, Columns(), str(tmp_path))
    reading.run()
    shard = Source.find(str(tmp_path), reading.key).shard_path(0)
    assert (ingest.VERSION, digest(tables.read(shard).to_pylist())[:8]) == (1, "c3b01299")

    (tmp_path / "a.tsv").write_text("x:1\tTremors\nx:2\tHypertension\nx:3\tPressure, Blood\n")
    [tagged] = entities.MentionSources((("D", str(tmp_path / "a.tsv")),), drop_own=True).tag(
        [DOCUMENT]
    )
    assert (entities.VERSION, digest(tagged.mentions)[:8]) == (1, "d2dc4f2a")

    parsing = parse.ParseJob(
        shard, Parsing(parser=find_parser(PARSER), type_pairs=None), str(tmp_path), (), True
    )
    parsing.run()
    outputs = [tables.read(path).to_pylist() for path in (parsing.path, parsing.candidates_path)]
    assert (parse.VERSION, digest(outputs)[:8]) == (1, "8040d986")

    parsed, scores = [each for _, each in read_shard(parsing.path)], []
    for arch, values in (("mass", SMALL), ("mass-baseline", SMALL), ("cnn", {}), ("svm", {})):
        data = build_dataset(
            parsed, parsed, infer_task([DOCUMENT]), arch, make_settings(arch, values), vectors
        )
        member = data.blank_member().eval()
        for weight in member.state_dict().values():
            weight.copy_(
                0.2
                * torch.arange(weight.numel())
                .square()
                .remainder(101)
                .sub(50)
                .div(50)
                .view_as(weight)
            )
        scores.append(data.dev.examples.score(member).pairs[:, 1])
    assert vote.VERSION == 1
    np.testing.assert_allclose(
        scores, [[0.369, 0.356], [0.375, 0.407], [0.32, 0.218], [0.46, 0.033]], atol=1e-3
    )
