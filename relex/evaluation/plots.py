"""The MASS paper's two figures: a corpus's make-up, and the ablation."""

import io
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from matplotlib import rc_context
from matplotlib.figure import Figure

from .. import storage

_GAIN, _LOSS = "#2a78b5", "#c8553d"


def plot_shares(path: str, panels: Mapping[str, Mapping[str, float]]) -> None:
    """Draw one panel of percentage bars for each title."""
    heights = [len(shares) + 1 for shares in panels.values()]
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(7, 0.32 * sum(heights) + 0.5 * len(heights)), layout="constrained")
        rows = figure.subplots(len(panels), height_ratios=heights, sharex=True, squeeze=False)
        for [axes], (title, shares) in zip(rows, panels.items(), strict=True):
            bars = axes.barh(list(shares), [100 * share for share in shares.values()], color=_GAIN)
            axes.bar_label(bars, fmt="%.1f%%", padding=3)
            axes.set(xlim=(0, 112), xticks=[])
            axes.set_title(title, loc="left")
            axes.invert_yaxis()
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        _save(figure, path)


def plot_changes(
    path: str, names: Sequence[str], changes: Sequence[float], spreads: Sequence[float], title: str
) -> None:
    """Draw each variant's change in F1 points, with its standard deviation over seeds."""
    figure = Figure(figsize=(7, 0.35 * len(names) + 1.3), layout="constrained")
    axes = figure.subplots()
    axes.barh(
        names, changes, xerr=spreads, color=[_LOSS if change < 0 else _GAIN for change in changes]
    )
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set(xlabel="change in F1 (points), with the standard deviation over seeds", title=title)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    _save(figure, path)


def _save(figure: Figure, path: str) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=PurePosixPath(path).suffix[1:].lower(), dpi=130)
    storage.write(path, picture.getvalue())
