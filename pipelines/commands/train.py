"""`relex train`: labelled documents to a model."""

from statistics import fmean

from relex import storage
from relex.errors import RelexError
from relex.models.folder import ModelInfo
from relex.models.settings import make_settings

from ..ensemble import Ensemble, prepare
from ..options import TrainOptions
from ..ray_train import fit_members
from ..terminal import print_summary


def run(options: TrainOptions, keep_if_same: bool = False) -> None:
    info = train(options, keep_if_same)
    scores = {
        "members": len(info.members),
        "held-out F1, mean member": f"{100 * fmean(member.dev_f1 for member in info.members):.1f}",
        "held-out F1, ensemble": f"{100 * info.dev_f1:.1f}",
    }
    print_summary(info.counts | scores, f"Model: {options.out}")


def train(options: TrainOptions, keep_if_same: bool = False) -> ModelInfo:
    """With `keep_if_same`, finding the very model that would be trained is no error."""
    out = options.out
    earlier = None if options.overwrite else ModelInfo.find(out)
    refusal = RelexError(f"{out} already holds a model. Choose another --out, or give --overwrite.")
    if earlier and not keep_if_same:
        raise refusal
    cache, settings = f"{out}/training-cache", make_settings(options.arch, options.set)
    data, vectors = prepare(options, settings, cache)
    ensemble = Ensemble(data, options.arch, settings, vectors, options.seed, options.members, out)
    same = earlier and [member.file for member in earlier.members] == [
        job.file for job in ensemble.jobs
    ]
    if earlier and not (same and earlier.vote == options.vote):
        storage.delete_folder(cache)
        raise refusal
    fit_members(ensemble.jobs, options.cores, options.ray_address)
    info = earlier or ensemble.save(options.vote)
    storage.delete_folder(cache)
    return info
