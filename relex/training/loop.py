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
from ..models.settings import NetworkSettings, SvmSettings
from ..models.svm import Svm
from ..task import Task
from .dataset import Dataset
from .sampling import epoch_batches, label_weights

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
    device: str


def fit_member(
    dataset: Dataset,
    seed: int,
    device: torch.device,
    report: Callable[[float], None] = lambda share: None,
) -> Fitted:
    """Fit one member. `report` is told what share of the most work is done."""
    started, settings = time.process_time(), dataset.settings
    torch.manual_seed(seed)
    random, member = np.random.default_rng(seed), dataset.blank_member()
    epochs: list[Epoch] = []
    if isinstance(settings, NetworkSettings):
        epochs = _descend(dataset, settings, member.to(device), random, report)
    else:
        from .svm import fit_svm

        assert isinstance(settings, SvmSettings) and isinstance(member, Svm)
        fit_svm(dataset, settings, member, random, report)
    dev_f1 = dataset.dev.f1(dataset.dev.examples.score(member.eval()).pairs.argmax(1))
    trained_on = next(member.parameters()).device.type
    return Fitted(member.cpu(), dev_f1, epochs, round(time.process_time() - started, 1), trained_on)


def _descend(
    dataset: Dataset,
    settings: NetworkSettings,
    network: nn.Module,
    random: np.random.Generator,
    report: Callable[[float], None],
) -> list[Epoch]:
    """Train a network, and leave it with the averaged weights of the epoch that is kept."""
    device = next(network.parameters()).device
    averaged = copy.deepcopy(network).to(device).eval()
    weights, averages = list[Tensor](network.parameters()), list[Tensor](averaged.parameters())
    optimizer = torch.optim.AdamW(
        weights, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    types, targets = _type_matrix(dataset.task).to(device), dataset.train.targets
    # A pair's several labels share its weight.
    wanted = label_weights(dataset, settings.balance) * targets / targets.sum(1, keepdims=True)

    epochs: list[Epoch] = []
    step, behind = 0, 0
    while len(epochs) < settings.epochs and behind < settings.patience:
        batches = epoch_batches(dataset.train, settings.batch_size, settings.keep_negatives, random)
        total = torch.zeros((), device=device)
        for pairs in batches:
            batch = dataset.train.examples.take(pairs)
            loss = batch_loss(network(batch.features), batch, wanted[pairs], types)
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
        # A small held-out set peaks by chance, often early. So only a fall by more than the
        # standard error counts against an epoch, and of equal epochs the later is kept.
        top = max(epoch.dev_f1 for epoch in epochs)
        behind += 1
        if epochs[-1].dev_f1 >= top - math.sqrt(top * (1 - top) / dataset.dev.gold):
            behind, kept = 0, copy.deepcopy(averaged.state_dict())
        report(len(epochs) / settings.epochs)
    network.load_state_dict(kept)
    return epochs


def _type_matrix(task: Task) -> Tensor:
    """Return (labels, types + 1), with a one where a label is of a type, whatever its direction."""
    types = list(dict.fromkeys(label.type for label in task.labels))
    return torch.tensor([[label.type == name for name in types] for label in task.labels]).float()


def batch_loss(
    logits: Logits, batch: Examples, targets: NDArray[np.floating], types: Tensor
) -> Tensor:
    """Return the summed cross-entropy of every softmax."""
    rows, bags, allowed = batch.tensors(types.device)
    possible, wanted = allowed.float(), torch.tensor(targets, device=types.device).float()

    def cross_entropy(scores: Tensor, wanted: Tensor, possible: Tensor) -> Tensor:
        pooled = pool(scores[rows], bags, len(batch)).masked_fill(
            possible[:, None] == 0, IMPOSSIBLE
        )
        return -(pooled.log_softmax(-1) * wanted[:, None]).sum() / len(batch)

    loss = cross_entropy(logits.directed, wanted, possible)
    if logits.undirected is not None:
        loss = loss + cross_entropy(logits.undirected[:, None], wanted @ types, possible @ types)
    return loss
