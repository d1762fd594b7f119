"""Layers and batching that the neural architectures share."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from .vocabulary import Ints

_GROUP_STEPS = 1536
_MIN_GROUP_ROWS = 16


class Dropout(nn.Module):
    """As torch's own, whose Bernoulli sampler is three times slower on a CPU."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.share:
            return values
        if values.is_cuda:
            return nn.functional.dropout(values, self.share)
        return values * torch.rand_like(values).ge_(self.share).div_(1 - self.share)


class Convolutions(nn.Module):
    """Convolutions over 1, 2, ... steps with `filters[i]` filters each, then 1-max pooling.

    A window ends at each step and is padded on the left, so no sequence is too short.
    """

    def __init__(self, width: int, filters: tuple[int, ...]) -> None:
        super().__init__()
        # One product serves every tap of every filter. As a 1x1 convolution it runs on oneDNN,
        # which on some processors is three times as fast as the BLAS behind `nn.Linear`.
        self.taps = [sum(filters[lag:]) for lag in range(len(filters))]
        self.product = nn.Conv2d(width, sum(self.taps), 1)

    def forward(self, steps: Tensor, lengths: Tensor) -> Tensor:  # (steps, rows, width)
        count, rows, width = steps.shape
        image = steps.reshape(rows, 1, count, width).permute(0, 3, 1, 2)
        products = self.product(image).permute(0, 2, 3, 1).reshape(count, rows, -1)
        total, *lagged = products.split(self.taps, dim=-1)
        for lag, tap in enumerate(lagged[: count - 1], 1):
            total = total + nn.functional.pad(
                tap[:-lag], (self.taps[0] - tap.shape[-1], 0, 0, 0, lag, 0)
            )
        # Padding must lose the max, whatever the sign of the real features.
        padding = torch.arange(count, device=steps.device)[:, None] >= lengths
        return torch.amax(total.masked_fill(padding[..., None], -torch.inf), dim=0).tanh()


def last_states(states: Tensor, lengths: Tensor) -> Tensor:
    """Return each row's state at its last real step. `states` is (steps, rows, width)."""
    return states[lengths - 1, torch.arange(len(lengths), device=states.device)]


def in_length_groups(run: Callable[[Ints], Tensor], lengths: Ints, device: torch.device) -> Tensor:
    """Call `run` on groups of rows of like length, and return its results in the rows' order.

    On a CPU groups come in few sizes, since oneDNN compiles a kernel for each shape.
    """
    budget = _GROUP_STEPS if device.type == "cpu" else 100 * _GROUP_STEPS
    if device.type != "cpu" and len(lengths) * lengths.max() <= budget:
        return run(np.arange(len(lengths)))
    order = np.argsort(-lengths, kind="stable")
    results, done = [], 0
    while done < len(order):
        fitting = max(_MIN_GROUP_ROWS, budget // int(lengths[order[done]]))
        left = -(-(len(order) - done) // _MIN_GROUP_ROWS) * _MIN_GROUP_ROWS
        rows = min(
            1 << (fitting.bit_length() - 1), left if left <= 64 else 1 << (left.bit_length() - 1)
        )
        group = order[done : done + rows]
        results.append(run(np.pad(group, (0, rows - len(group)), "edge"))[: len(group)])
        done += rows
    return torch.cat(results)[torch.from_numpy(np.argsort(order)).to(device)]


def initialise(network: nn.Module) -> None:
    """Draw every matrix by Glorot's rule, and open the LSTMs' forget gates."""
    for name, parameter in network.named_parameters():
        if parameter.dim() > 1:
            nn.init.xavier_uniform_(parameter)
        else:
            nn.init.zeros_(parameter)
            if "bias_ih" in name:
                nn.init.ones_(parameter.data.chunk(4)[1])
