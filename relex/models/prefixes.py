"""Inference over prefix trees: sequences that start alike share the work for their start.

An LSTM's state, and a convolution that looks only backwards, depend on nothing but the steps so
far. Paths from one mention share many, and sequences of tags or dependency types share most.
`tests/models/test_architectures.py` holds these functions to the layers that they stand in for.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from .layers import Convolutions
from .vocabulary import Ints

_CHUNK_ROWS = 512


class Prefixes:
    """The distinct prefixes of padded sequences, numbered by length. Node 0 is the empty one."""

    def __init__(self, sequences: Ints, lengths: Ints) -> None:
        codes = np.unique(sequences, return_inverse=True)[1]
        self.nodes = np.zeros_like(sequences)  # the node that ends at each step of each sequence
        rows, bounds = [np.zeros(1, np.int64)], [1]
        last, count = np.zeros(len(lengths), np.int64), codes.max() + 1
        parents = [last[:1].copy()]
        for step in range(lengths.max()):
            active = np.flatnonzero(lengths > step)
            keys = last[active] * count + codes[active, step]
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            rows.append(active[first])
            parents.append(last[rows[-1]])
            last[active] = self.nodes[active, step] = bounds[-1] + inverse
            bounds.append(bounds[-1] + len(first))
        self.levels = [slice(*ends) for ends in pairwise(bounds)]
        # For each node, one sequence that passes through it and the step at which it does.
        self.rows = np.concatenate(rows)
        self.steps = np.repeat(np.arange(-1, len(self.levels)), np.diff([0, *bounds])).clip(0)
        self.symbols = torch.from_numpy(sequences[self.rows, self.steps])
        self.parents, self.ends = torch.from_numpy(np.concatenate(parents)), torch.from_numpy(last)

    def __len__(self) -> int:
        return len(self.rows)


def _project(
    rows_at: Callable[[slice], Tensor], count: int, weight: Tensor, bias: Tensor
) -> Tensor:
    """A linear layer, run as `Convolutions` runs it, on chunks of one shape that fit the cache."""
    kernel, results = weight.reshape(len(weight), -1, 1, 1), weight.new_empty(count, len(weight))
    for start in range(0, count, _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        rows = rows_at(chunk)
        size = len(rows)
        if size < _CHUNK_ROWS:
            rows = nn.functional.pad(rows, (0, 0, 0, _CHUNK_ROWS - size))
        image = rows.view(16, 1, _CHUNK_ROWS // 16, -1).permute(0, 3, 1, 2)
        results[chunk] = torch.conv2d(image, kernel, bias).permute(0, 2, 3, 1).flatten(0, 2)[:size]
    return results


def lstm_states(lstm: nn.Module, table: Tensor, prefixes: Prefixes) -> Tensor:
    """Return an LSTM's state at each node, whose symbols are rows of `table`."""
    from_input, from_state, *biases = lstm.parameters()
    width = from_state.shape[1]
    # tanh(x) = 2 sigmoid(2x) - 1, so one sigmoid, which is also the faster, serves all four gates.
    scale = table.new_tensor([1, 1, 2, 1]).repeat_interleave(width)
    inputs = _project(
        table.__getitem__, len(table), from_input * scale[:, None], (biases[0] + biases[1]) * scale
    )
    recurrent = (from_state * scale[:, None]).T.contiguous()
    states, cells = (table.new_empty(len(prefixes), width) for _ in range(2))
    states[0] = cells[0] = 0
    for depth, level in enumerate(prefixes.levels):
        parents = prefixes.parents[level]
        gates = inputs.index_select(0, prefixes.symbols[level])
        if depth:
            gates.addmm_(states.index_select(0, parents), recurrent)
        admit, keep, new, show = gates.sigmoid_().chunk(4, dim=1)
        cell = torch.mul(cells.index_select(0, parents), keep, out=cells[level])
        cell.addcmul_(admit, new, value=2).sub_(admit)
        torch.mul(cell, 2, out=states[level]).sigmoid_().sub_(0.5).mul_(show).mul_(2)
    return states


def convolve(cnn: Convolutions, steps_at: Callable[[slice], Tensor], prefixes: Prefixes) -> Tensor:
    """Return `cnn`'s output for each sequence. `steps_at` gives its input at a run of nodes."""
    weight, bias = cnn.product.parameters()
    products = _project(steps_at, len(prefixes), weight, bias)
    products[0] = 0
    best, *lagged = products.split(cnn.taps, dim=1)
    best[0] = -torch.inf
    for level in prefixes.levels:
        earlier = parents = prefixes.parents[level]
        for tap in lagged:
            best[level, -tap.shape[1] :] += tap.index_select(0, earlier)
            earlier = prefixes.parents[earlier]
        best[level].clamp_(min=best.index_select(0, parents))
    return torch.tanh(best.index_select(0, prefixes.ends))
