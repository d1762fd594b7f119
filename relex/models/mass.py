"""MASS: Le et al., "Large-scale Exploration of Neural Relation Classification Architectures", 2018.

The paper keeps each BiLSTM's forward and backward states apart, up to their own softmaxes. So the
network is two `Side`s over shared embeddings: one reads the path, the other the inverse path.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..task import Task
from . import path_features
from .layers import Convolutions, Dropout, in_length_groups, initialise, last_states
from .network import Architecture, Logits
from .path_features import DIRECTIONS, Paths, Reading, Tokens, inverse
from .prefixes import Prefixes, convolve, lstm_states
from .settings import MassSettings
from .vocabulary import Ints, Vocabulary, backwards
from .wordnet import SUPERSENSES

_CHARACTER_SIZE, _TAG_SIZE, _TYPE_SIZE, _DIRECTION_SIZE = 25, 25, 35, 15
_FEWEST_SHARING = 100  # paths; below it, finding shared prefixes costs more than it saves


class Embeddings(nn.Module):
    """Embeds each distinct token once, for every channel that is switched on."""

    def __init__(self, settings: MassSettings, vocabulary: Vocabulary, vector_width: int) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = Dropout(settings.dropout)
        self.sizes: dict[str, int] = {}
        if settings.word_width:
            self.sizes["words"] = vector_width
        if settings.wordnet_width:
            self.sizes["wordnet"] = SUPERSENSES
        if settings.tag_width:
            self.sizes["tags"] = _TAG_SIZE
            self.tags = nn.Embedding(vocabulary.size("tags"), _TAG_SIZE)
        if settings.character_width:
            self.sizes["characters"] = 2 * settings.character_width
            self.characters = nn.Embedding(vocabulary.size("characters"), _CHARACTER_SIZE)
            self.spellers = nn.ModuleList(
                nn.LSTM(_CHARACTER_SIZE, settings.character_width) for _ in range(2)
            )
        self.arcs = nn.ModuleDict()
        if settings.dependency_width and settings.dependency_types:
            self.arcs["types"] = nn.Embedding(vocabulary.size("dependencies"), _TYPE_SIZE)
        if settings.dependency_width and settings.dependency_directions:
            self.arcs["directions"] = nn.Embedding(DIRECTIONS, _DIRECTION_SIZE)
        self.arc_size = sum(table.shape[1] for table in self.arcs.parameters())
        self.register_buffer("anchor", torch.zeros(()), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.get_buffer("anchor").device

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def disturb(self, embedded: Tensor) -> Tensor:
        if self.training and self.settings.noise:
            embedded = embedded + self.settings.noise * torch.randn_like(embedded)
        return self.dropout.forward(embedded)

    def forward(self, tokens: Tokens) -> dict[str, Tensor]:  # each (tokens, size)
        embedded = {}
        if "words" in self.sizes:
            embedded["words"] = self.tensor(tokens.vectors)
        if "wordnet" in self.sizes:
            embedded["wordnet"] = self.tensor(tokens.supersenses)
        if "tags" in self.sizes:
            embedded["tags"] = self.tags(self.tensor(tokens.tags))
        if "characters" in self.sizes:
            embedded["characters"] = in_length_groups(
                lambda rows: self._spell(tokens.characters[rows], tokens.word_lengths[rows]),
                tokens.word_lengths,
                self.device,
            )
        return embedded

    def _spell(self, characters: Ints, lengths: Ints) -> Tensor:
        characters = characters[:, : lengths.max()]
        ends = self.tensor(lengths)
        states = [
            last_states(speller(self.characters(self.tensor(order.T)))[0], ends)
            for speller, order in zip(
                self.spellers, (characters, backwards(characters, lengths)), strict=True
            )
        ]
        return torch.cat(states, dim=-1)

    def embed_arcs(self, arcs: Ints) -> Tensor | None:  # (paths, arcs, 2) to (arcs, paths, size)
        if not self.arcs:
            return None
        columns = dict(zip(("types", "directions"), self.tensor(arcs.T), strict=True))
        return self.disturb(
            torch.cat([table(columns[name]) for name, table in self.arcs.items()], dim=-1)
        )


class Side(nn.Module):
    """One reading direction: an LSTM for each channel, dependency units, and a CNN."""

    def __init__(self, settings: MassSettings, embeddings: Embeddings) -> None:
        super().__init__()
        self.settings = settings
        sizes = embeddings.sizes
        widths = {
            "words": settings.word_width,
            "wordnet": settings.wordnet_width,
            "tags": settings.tag_width,
        }
        lstms = {name: nn.LSTM(sizes[name], width) for name, width in widths.items() if width}
        token_width = sum(widths.values()) + sizes.get("characters", 0)
        if settings.channels == "concatenated":
            token_width = sum(widths.values())
            lstms = {"all": nn.LSTM(sum(sizes.values()), token_width)}
        self.lstms = nn.ModuleDict(lstms)
        unit_width = 2 * token_width
        if embeddings.arc_size:
            self.arc_lstm = nn.LSTM(embeddings.arc_size, settings.dependency_width)
            unit_width += settings.dependency_width
        self.dropout = Dropout(settings.dropout)
        self.width = sum(settings.filters) if settings.convolution else unit_width
        if settings.convolution:
            self.cnn = Convolutions(unit_width, settings.filters)

    def forward(self, channels: dict[str, Tensor], arcs: Tensor | None, units: Tensor) -> Tensor:
        if "all" in self.lstms:
            channels = {"all": torch.cat(list(channels.values()), dim=-1)}
        states = [
            self.lstms[name](steps)[0] if name in self.lstms else steps
            for name, steps in channels.items()
        ]
        words = self.dropout(torch.cat(states, dim=-1))  # (tokens, paths, token_width)
        between = [] if arcs is None else [self.dropout(self.arc_lstm(arcs)[0])]
        steps = torch.cat([words[:-1], *between, words[1:]], dim=-1)  # (units, paths, unit_width)
        if self.settings.convolution:
            return self.cnn.forward(steps, units)
        return last_states(steps, units)

    def infer(self, table: dict[str, Tensor], embeddings: Embeddings, reading: Reading) -> Tensor:
        """Return what `forward` does outside training, computing each distinct prefix once."""
        if "all" in self.lstms:
            table = {"all": torch.cat(list(table.values()), dim=-1)}
        units = reading.units

        def at_units(prefixes: Prefixes, shift: int = 0) -> Tensor:
            return torch.from_numpy(prefixes.nodes[units.rows, units.steps + shift])

        # Each part of a unit is a matrix of states, and the row of it that each unit takes.
        left, right, between = [], [], []
        for name, embedded in table.items():
            prefixes = reading.tokens
            if name == "tags":
                prefixes, embedded = reading.tags, embeddings.tags.weight
            rows = [at_units(prefixes), at_units(prefixes, 1)]
            if name in self.lstms:
                embedded = lstm_states(self.lstms[name], embedded, prefixes)
            else:
                rows = [prefixes.symbols[nodes] for nodes in rows]
            left.append((embedded, rows[0]))
            right.append((embedded, rows[1]))
        every_arc = np.stack(
            np.divmod(np.arange(int(reading.arcs.symbols.max()) + 1), DIRECTIONS), -1
        )
        if (arcs := embeddings.embed_arcs(every_arc[None])) is not None:
            between.append(
                (lstm_states(self.arc_lstm, arcs[:, 0], reading.arcs), at_units(reading.arcs))
            )

        def steps_at(nodes: slice | Tensor) -> Tensor:
            return torch.cat(
                [states.index_select(0, rows[nodes]) for states, rows in left + between + right],
                dim=-1,
            )

        if self.settings.convolution:
            return convolve(self.cnn, steps_at, units)
        return steps_at(units.ends)


class Mass(nn.Module):
    def __init__(
        self, settings: MassSettings, task: Task, vocabulary: Vocabulary, vector_width: int
    ) -> None:
        super().__init__()
        self.settings = settings
        self.embeddings = Embeddings(settings, vocabulary, vector_width)
        sides = [Side(settings, self.embeddings) for _ in range(2)]
        self.sides = nn.ModuleList(sides)
        self.dropout = Dropout(settings.dropout)
        self.directed = nn.ModuleList(nn.Linear(side.width, len(task.labels)) for side in sides)
        if settings.undirected_softmax:
            self.undirected = nn.Linear(2 * sides[0].width, len(task.types) + 1)
        initialise(self)

    def forward(self, paths: Paths) -> Logits:
        table = {
            name: self.embeddings.disturb(rows)
            for name, rows in self.embeddings(paths.table).items()
        }
        device = self.embeddings.device
        inferring = torch.is_inference_mode_enabled() and not self.training
        if inferring and device.type == "cpu" and len(paths.lengths) >= _FEWEST_SHARING:
            pooled = self._infer(paths, table)
        else:
            read = partial(self._read, paths, table)
            pooled = self.dropout(in_length_groups(read, paths.lengths, device))
        halves = pooled.chunk(2, dim=-1)
        directed = torch.stack(
            [head(half) for head, half in zip(self.directed, halves, strict=True)], dim=1
        )
        undirected = (
            self.undirected(pooled) if self.training and self.settings.undirected_softmax else None
        )
        return Logits(directed, (self.settings.alpha, 1 - self.settings.alpha), undirected)

    def _infer(self, paths: Paths, table: dict[str, Tensor]) -> Tensor:
        readings = zip(cast(Iterable[Side], self.sides), paths.readings, strict=True)
        return torch.cat(
            [side.infer(table, self.embeddings, each) for side, each in readings], dim=-1
        )

    def _read(self, paths: Paths, table: dict[str, Tensor], rows: Ints) -> Tensor:
        lengths = paths.lengths[rows]
        tokens, arcs = paths.tokens[rows, : lengths.max()], paths.arcs[rows, : lengths.max() - 1]
        readings = ((tokens, arcs), inverse(tokens, arcs, lengths))
        units, pooled = self.embeddings.tensor(lengths - 1), []
        for side, (side_tokens, side_arcs) in zip(self.sides, readings, strict=True):
            steps = self.embeddings.tensor(np.ascontiguousarray(side_tokens.T))
            channels = {
                name: nn.functional.embedding(steps, embedded) for name, embedded in table.items()
            }
            pooled.append(side(channels, self.embeddings.embed_arcs(side_arcs), units))
        return torch.cat(pooled, dim=-1)


ARCHITECTURE = Architecture(path_features.view, path_features.encode, Mass)
