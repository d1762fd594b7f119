"""Fitting the SVM: a cross-validated grid search, then a scale that turns margins into odds."""

import warnings
from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC

from ..models.network import IMPOSSIBLE
from ..models.settings import SvmSettings
from ..models.svm import Svm, SvmFeatures
from ..models.vocabulary import Ints
from .dataset import Dataset
from .sampling import label_weights, under_sample

Floats = NDArray[np.float64]

_SEARCH_PAIRS = 4000


def fit_svm(
    dataset: Dataset,
    settings: SvmSettings,
    member: Svm,
    random: np.random.Generator,
    report: Callable[[float], None],
) -> None:
    pairs = under_sample(dataset.train, settings.keep_negatives, random)
    examples = dataset.train.examples.take(pairs)
    labels, features = dataset.train.targets[pairs].argmax(1), examples.features
    assert isinstance(features, SvmFeatures)
    rows, columns = np.nonzero(features.sparse)
    shape = (len(features.sparse), member.sparse.num_embeddings)
    indicators = sparse.csr_matrix(
        (np.ones(len(rows)), (rows, features.sparse[rows, columns])), shape
    )
    # A pair is the mean of its bag, which for a linear model is the mean of the bag's margins.
    bags = np.repeat(np.arange(len(examples)), examples.sizes)
    mean = sparse.csr_matrix(
        (1 / examples.sizes[bags], (bags, examples.rows)), (len(examples), shape[0])
    )
    indicators, dense = mean @ indicators, mean @ features.dense
    weights = label_weights(dataset, settings.balance)[labels]
    seed = int(random.integers(2**31))

    def inputs(chosen: Ints, dense_weight: float) -> sparse.csr_matrix:
        return sparse.hstack(
            [indicators[chosen], sparse.csr_matrix(dense_weight * dense[chosen])], "csr"
        )

    def fit(chosen: Ints, cost: float, dense_weight: float) -> tuple[Floats, Floats]:
        return _fit(
            inputs(chosen, dense_weight),
            labels[chosen],
            weights[chosen],
            cost,
            seed,
            len(dataset.task.labels),
        )

    # Folds keep a document's pairs together. A large set is searched on a sample.
    sample = np.sort(random.permutation(len(pairs))[:_SEARCH_PAIRS])
    documents = dataset.train.documents[pairs[sample]]
    folds = min(settings.folds, len(set(documents)))
    grid = list(product(settings.costs, settings.dense_weights))
    best, scale = grid[0], 1.0
    if folds > 1:
        splits = list(
            GroupKFold(folds, shuffle=True, random_state=seed).split(sample, groups=documents)
        )
        types, top = np.array([label.type or "" for label in dataset.task.labels]), -1.0
        for done, point in enumerate(grid, 1):
            margins = np.zeros(examples.allowed[sample].shape)
            for inside, outside in splits:
                matrix, bias = fit(sample[inside], *point)
                margins[outside] = inputs(sample[outside], point[1]) @ matrix.T + bias
            margins[~examples.allowed[sample]] = IMPOSSIBLE
            truth, guess = types[labels[sample]], types[margins.argmax(1)]
            f1 = f1_score(
                truth, guess, labels=sorted(set(truth) - {""}), average="macro", zero_division=0
            )
            if f1 > top:
                top, best, scale = f1, point, _scale(margins, labels[sample])
            report(done / (len(grid) + 1))

    matrix, bias = fit(np.arange(len(pairs)), *best)
    state = {
        "sparse.weight": matrix[:, : shape[1]].T,
        "dense.weight": best[1] * matrix[:, shape[1] :],
        "dense.bias": bias,
    }
    member.load_state_dict({name: torch.tensor(scale * values) for name, values in state.items()})


def _fit(
    inputs: sparse.csr_matrix,
    labels: Ints,
    weights: NDArray[np.float32],
    cost: float,
    seed: int,
    count: int,
) -> tuple[Floats, Floats]:
    """Return a row of weights and a bias for each of `count` labels. One never seen never wins."""
    matrix, bias, seen = (
        np.zeros((count, inputs.shape[1])),
        np.full(count, -10.0),
        np.unique(labels),
    )
    if len(seen) == 1:
        bias[seen] = 0
        return matrix, bias
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(C=cost, dual=True, tol=0.1, max_iter=100, random_state=seed).fit(
            inputs, labels, weights
        )
    signs = np.array([-1, 1]) if len(seen) == 2 else np.ones(len(seen))
    matrix[seen], bias[seen] = signs[:, None] * svm.coef_, signs * svm.intercept_
    return matrix, bias


def _scale(margins: Floats, labels: Ints) -> float:
    """Return the factor that makes the softmax of unseen margins likeliest."""

    def loss(scale: float) -> float:
        return -float(log_softmax(scale * margins, axis=1)[np.arange(len(labels)), labels].mean())

    return float(minimize_scalar(loss, bounds=(0.1, 20), method="bounded").x)
