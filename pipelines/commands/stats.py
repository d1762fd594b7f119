"""`relex stats`: what a labelled corpus is like."""

import orjson

from relex import storage
from relex.evaluation.statistics import Novelty, Statistics, describe, novelty

from ..labelled import load_labelled
from ..options import StatsOptions
from ..terminal import print_table


def run(options: StatsOptions) -> None:
    with storage.scratch() as cache:
        data = load_labelled(options, {"train": options.inputs, "test": options.test}, cache)
    sets = {name: describe(data.task, part) for name, part in data.documents.items() if part}
    unseen = (
        novelty(data.task, data.documents["train"], data.documents["test"])
        if options.test
        else None
    )
    if options.plot:
        _plot(options.plot, sets["train"], unseen)
    if options.as_json:
        print(
            orjson.dumps(
                sets | (vars(unseen) if unseen else {}), option=orjson.OPT_INDENT_2
            ).decode()
        )
        return
    columns = [_column(statistics) for statistics in sets.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [(name, *(column.get(name, "") for column in columns)) for name in names]
    if unseen:
        rows += [
            (name.replace("_", " "), "", f"{share:.1%}") for name, share in vars(unseen).items()
        ]
    print_table(("", *sets), rows)


def _column(statistics: Statistics) -> dict[str, object]:
    symmetric = statistics.symmetric_types
    return {
        "documents": statistics.documents,
        "mentions": sum(statistics.mention_types.values()),
        **{f"  {name} ": count for name, count in statistics.mention_types.items()},
        "relations": statistics.relations,
        **{
            f"  {name} ({'symmetric' if name in symmetric else 'directed'})": f"{share:.1%}"
            for name, share in statistics.label_shares.items()
        },
        "relations across sentences": f"{statistics.cross_sentence_share:.1%}",
        "pairs within sentences": statistics.pairs,
        "negative pairs": f"{statistics.negative_share:.1%}",
        "mean path length": f"{statistics.mean_path_length:.1f}",
        "longest path": statistics.longest_path,
    }


def _plot(path: str, train: Statistics, unseen: Novelty | None) -> None:
    from relex.evaluation.plots import plot_shares

    panels = {
        "Relation types": train.label_shares,
        "Training set": {
            "negative pairs": train.negative_share,
            "relations across sentences": train.cross_sentence_share,
        },
    }
    if unseen:
        panels["Test set"] = {
            "unseen words": unseen.unseen_words,
            "unseen pairs": unseen.unseen_pairs,
        }
    plot_shares(path, panels)
