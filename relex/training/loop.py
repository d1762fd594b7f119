"""The one training loop: AdamW, max-norm, averaged weights and early stopping."""

import copy
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..models.examples import Examples
from ..models.network import IMPOSSIBLE, Logits, pool
from ..models.settings import NetworkSettings
from ..task import Task
from .dataset import Dataset
from .sampling import epoch_batches

VERSION = 1  # of training; raise it when a stopped run's members must not be reused


class Epoch(NamedTuple):
    loss: float
    dev_loss: float
    dev_f1: float


class Fitted(NamedTuple):
    member: nn.Module
    dev_f1: float
    epochs: list[Epoch]
    cpu_seconds: float


def fit_member(
    dataset: Dataset,
    seed: int,
    device: torch.device,
    report: Callable[[float], None] = lambda share: None,
) -> Fitted:
    """Fit one member. `report` is told what share of the most epochs is done."""
    started = time.process_time()
    settings = dataset.settings
    assert isinstance(settings, NetworkSettings)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = dataset.blank_member()
    averaged = copy.deepcopy(network).to(device).eval()
    network.to(device)
    weights, averages = list[Tensor](network.parameters()), list[Tensor](averaged.parameters())
    optimizer = torch.optim.AdamW(
        weights, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    types = _type_matrix(dataset.task).to(device)

    epochs: list[Epoch] = []
    best = step = 0
    while len(epochs) < settings.epochs and len(epochs) - best <= settings.patience:
        batches = epoch_batches(dataset.train, settings.batch_size, settings.keep_negatives, random)
        total = torch.zeros((), device=device)
        for pairs in batches:
            batch = dataset.train.examples.take(pairs)
            loss = batch_loss(network(batch.features), batch, dataset.train.targets[pairs], types)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
            optimizer.step()
            total += loss.detach()
            step += 1
            with torch.no_grad():
                # Early on the average spans only the last fifth of the steps.
                span = max(1.0, min(step / 5, settings.averaged_epochs * len(batches)))
                torch._foreach_lerp_(averages, weights, 1 / span)
        with torch.no_grad():
            for weight in weights:
                if weight.dim() > 1:
                    weight.renorm_(2, 0, settings.max_norm)
        probabilities = dataset.dev.examples.score(averaged).pairs
        dev_loss = -np.log((probabilities * dataset.dev.targets).sum(1).clip(1e-6)).mean()
        epochs.append(
            Epoch(
                total.item() / len(batches),
                float(dev_loss),
                dataset.dev.f1(probabilities.argmax(1)),
            )
        )
        best = max(range(len(epochs)), key=lambda number: epochs[number].dev_f1)
        # A small held-out set peaks by chance, often early. Of equal epochs the later is kept.
        top = epochs[best].dev_f1
        if epochs[-1].dev_f1 >= top - _noise(top, dataset.dev.gold):
            kept, kept_state = epochs[-1], copy.deepcopy(averaged.state_dict())
        report(len(epochs) / settings.epochs)
    averaged.load_state_dict(kept_state)
    return Fitted(averaged.cpu(), kept.dev_f1, epochs, time.process_time() - started)


def _noise(f1: float, relations: int) -> float:
    """Return half the standard error of an F1 that is measured on this many relations."""
    return 0.5 * math.sqrt(f1 * (1 - f1) / relations)


def _type_matrix(task: Task) -> Tensor:
    """Return (labels, types + 1), with a one where a label is of a type, whatever its direction."""
    types = list(dict.fromkeys(label.type for label in task.labels))
    return torch.tensor([[label.type == name for name in types] for label in task.labels]).float()


def batch_loss(
    logits: Logits, batch: Examples, targets: NDArray[np.bool_], types: Tensor
) -> Tensor:
    """Return the summed cross-entropy of every softmax. A pair's several labels share its weight."""
    rows, bags, allowed = batch.tensors(types.device)
    possible, wanted = allowed.float(), torch.tensor(targets, device=types.device).float()
    wanted = wanted / wanted.sum(1, keepdim=True)

    def cross_entropy(scores: Tensor, wanted: Tensor, possible: Tensor) -> Tensor:
        pooled = pool(scores[rows], bags, len(batch)).masked_fill(
            possible[:, None] == 0, IMPOSSIBLE
        )
        return -(pooled.log_softmax(-1) * wanted[:, None]).sum() / len(batch)

    loss = cross_entropy(logits.directed, wanted, possible)
    if logits.undirected is not None:
        loss = loss + cross_entropy(logits.undirected[:, None], wanted @ types, possible @ types)
    return loss
