"""What an architecture provides, and how its logits for paths become probabilities for pairs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn

from ..pairs import Pair
from ..parsing.candidates import Candidate
from ..task import Task
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary

IMPOSSIBLE = -1e4  # a logit; finite, so that gradients stay finite
_FULL_BAG = 16


class Features(Protocol):
    """Encoded candidates, one to a row."""

    @property
    def lengths(self) -> Ints:
        """Each row's cost, for batching like with like."""

    def take(self, rows: Ints) -> Self: ...


class Logits(NamedTuple):
    """A row for each candidate. The `directed` softmaxes are mixed by `weights`.

    `undirected` is over no relation and the relation types, and counts only in training.
    With `mean_of_bag`, a pair gets the mean of its candidates' logits in place of `pool`.
    """

    directed: Tensor  # (rows, softmaxes, labels)
    weights: tuple[float, ...] = (1.0,)
    undirected: Tensor | None = None  # (rows, types + 1)
    mean_of_bag: bool = False


@dataclass(frozen=True)
class Architecture:
    """`view` reduces a candidate to what the model sees, so that equal views are scored once.

    `encode` turns views into features. `build` makes a member: a module from features to `Logits`.
    """

    view: Callable[[Candidate, Pair], Hashable]
    encode: Callable[[Sequence[Any], Vocabulary, Vectors], Features]
    build: Callable[[Any, Task, Vocabulary, int], nn.Module]


def pool(logits: Tensor, bags: Tensor, count: int) -> Tensor:
    """Give each of `count` pairs the sum of its paths' odds against no relation, as a logit.

    One convincing path is enough, as in the paper, and several weak ones add up. A bag beyond
    `_FULL_BAG` paths is scaled down to that many, or a long article would prove everything.
    """
    odds = logits - logits[..., :1]
    if len(bags) == count:
        return odds
    index = bags.view(-1, *[1] * (odds.dim() - 1)).expand_as(odds)
    empty = odds.new_zeros(count, *odds.shape[1:])
    top = empty.scatter_reduce(0, index, odds.detach(), "amax", include_self=False)
    pooled = top + empty.index_add(0, bags, (odds - top[bags]).exp()).log()
    excess = (torch.bincount(bags, minlength=count) / _FULL_BAG).clamp(min=1).log()
    pooled = pooled - excess.view(-1, *[1] * (odds.dim() - 1))
    return torch.cat([empty[..., :1], pooled[..., 1:]], dim=-1)


def mix(directed: Tensor, weights: Sequence[float], allowed: Tensor) -> Tensor:
    """Return the weighted sum of the directed softmaxes, over the allowed labels."""
    softmaxes = directed.masked_fill(~allowed[:, None], IMPOSSIBLE).softmax(-1)
    return (softmaxes * softmaxes.new_tensor(weights)[:, None]).sum(1)
