"""`relex ablate`: what each part of MASS is worth, as in its paper's Figure 4."""

from statistics import fmean, stdev
from typing import Any

import orjson

from relex import storage
from relex.errors import UsageError
from relex.evaluation.members import score_members
from relex.evaluation.metrics import METRICS, choose_metric
from relex.evaluation.plots import plot_changes
from relex.models.settings import ABLATIONS, make_settings

from ..ensemble import Ensemble, prepare
from ..options import AblateOptions
from ..ray_train import fit_members
from ..terminal import print_table

_WHOLE = "whole"


def run(options: AblateOptions) -> None:
    if unknown := set(options.variant) - set(ABLATIONS):
        raise UsageError(
            f"There is no variant {min(unknown)!r}. Choose from {', '.join(ABLATIONS)}."
        )
    choose_metric(options.metric, [])
    variants = {name: ABLATIONS.get(name, {}) for name in [_WHOLE, *(options.variant or ABLATIONS)]}
    settings = {
        name: make_settings("mass", options.set | changes) for name, changes in variants.items()
    }
    data, vectors = prepare(options, settings[_WHOLE], f"{options.out}/cache", options.test)
    ensembles = {
        name: Ensemble(
            data, "mass", own, vectors, options.seed, options.seeds, f"{options.out}/{name}"
        )
        for name, own in settings.items()
    }
    fit_members(
        [job for ensemble in ensembles.values() for job in ensemble.jobs],
        options.cores,
        options.ray_address,
    )

    metric, scored_on = (
        choose_metric(options.metric, data.formats),
        "test" if options.test else "dev",
    )
    rows: dict[str, dict[str, Any]] = {}
    for name, ensemble in ensembles.items():
        info = ensemble.save("majority")
        scores = [
            s.f1
            for s in score_members(
                ensemble.folder, info, data.documents[scored_on], METRICS[metric]
            )
        ]
        mean = fmean(scores)
        rows[name] = {
            "f1": mean,
            "deviation": stdev(scores) if len(scores) > 1 else 0.0,
            "change": mean - rows[_WHOLE]["f1"] if rows else 0.0,
            "seeds": scores,
            "cpu_seconds": fmean(member.cpu_seconds for member in info.members),
            "devices": sorted({member.device for member in info.members}),
        }

    result = {"metric": metric, "scored_on": scored_on, "variants": rows}
    storage.write(f"{options.out}/ablation.json", orjson.dumps(result, option=orjson.OPT_INDENT_2))
    changes, spreads = (
        [100 * row[key] for row in rows.values()] for key in ("change", "deviation")
    )
    title = f"Whole model: {100 * rows[_WHOLE]['f1']:.1f} F1 ({metric}, {scored_on} set)"
    plot_changes(f"{options.out}/ablation.png", list(rows), changes, spreads, title)
    print_table(
        ("variant", f"F1 ({metric}, {scored_on})", "deviation", "change"),
        [
            (name, f"{100 * row['f1']:.1f}", f"{spread:.1f}", f"{change:+.1f}")
            for (name, row), spread, change in zip(rows.items(), spreads, changes, strict=True)
        ],
    )
    print(f"Table and plot: {options.out}/ablation.json, {options.out}/ablation.png")
