"""The bidirectional gated graph network (bi-GGNN) over dependency trees. Equations are those of Fei et al. (2021).

A batch is one graph of N nodes: its words concatenated, without padding.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from sqg_models.inputs.ragged import Ragged
from sqg_models.inputs.syntax_features import NEXT_TREE, RELATIONS, Trees

# At initialisation each hop keeps sigmoid(2) = 88% of a node's state, which limits over-smoothing.
_KEEP_BIAS = 2.0


class Graph(NamedTuple):
    """Edges run from a head to its dependents, and from a tree's last word to the next tree's first."""

    layout: Ragged
    sources: Tensor  # (E,)
    targets: Tensor  # (E,)
    relations: Tensor  # (E,)

    @classmethod
    def of(cls, trees: Trees, mask: Tensor) -> Self:
        layout = Ragged(mask, *mask.nonzero(as_tuple=True))
        heads, relations, opens_tree = (part[layout.row, layout.column] for part in trees)  # each (N,)
        to_head = heads - layout.column
        dependents, openers = to_head.nonzero()[:, 0], opens_tree.nonzero()[:, 0]
        return cls(
            layout,
            sources=torch.cat([dependents + to_head[dependents], openers - 1]),
            targets=torch.cat([dependents, openers]),
            relations=torch.cat([relations[dependents], torch.full_like(openers, RELATIONS.ids[NEXT_TREE])]),
        )

    @property
    def directions(self) -> tuple[tuple[Tensor, Tensor], ...]:
        """Each edge's (neighbour, node), for incoming and then for outgoing neighbours."""
        return (self.sources, self.targets), (self.targets, self.sources)


class GatedHop(nn.Module):
    """Fuses a node's aggregated messages from the two directions, and updates the node with a GRU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(4 * size, size)
        self.update = nn.GRUCell(size, size)
        nn.init.constant_(self.update.bias_hh[size : 2 * size], _KEEP_BIAS)

    def forward(self, nodes: Tensor, incoming: Tensor, outgoing: Tensor) -> Tensor:
        """All are (N, D)."""
        difference = incoming - outgoing
        gate = torch.sigmoid(self.gate(torch.cat([incoming, outgoing, incoming * outgoing, difference], dim=-1)))  # 15
        updated: Tensor = self.update(outgoing + gate * difference, nodes)  # 14, then 16 or 17
        return updated.to(nodes.dtype)


class BiGGNN(nn.Module):
    """Equations 8, 9, 12 and 16. A mean is over a node and its neighbours, and every hop has the same weights."""

    def __init__(self, size: int, hops: int) -> None:
        super().__init__()
        self.hops = hops
        self.hop = GatedHop(size)

    def forward(self, nodes: Tensor, graph: Graph) -> Tensor:
        """(N, D) -> (N, D)."""
        for _ in range(self.hops):
            nodes = self.hop(nodes, *(_mean(nodes, nodes, *direction) for direction in graph.directions))
        return nodes

    def run_versions(self, nodes: Tensor, changed: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        """`forward` for T successive versions of the nodes, computing no value twice.

        A change reaches one edge further with each hop. A node that it has not reached keeps its earlier value.

        changed: (N, T), True where a node differs from the version before, and throughout version 0.
        nodes: a row for each True, in the order of `changed.nonzero()`.
        Gives the distinct results (R, D), and which of them (N, T) each node has in each version.
        """
        before = _latest(changed)
        for _ in range(self.hops):
            reached = changed.long()
            for neighbour, node in graph.directions:
                reached.index_add_(0, node, changed[neighbour].long())
            changed = reached > 0
            after = _latest(changed)

            own, means = nodes.index_select(0, before[changed]), []
            for neighbour, node in graph.directions:
                edge, version = changed[node].nonzero(as_tuple=True)
                means.append(_mean(own, nodes, before[neighbour[edge], version], after[node[edge], version]))
            nodes, before = self.hop(own, *means), after
        return nodes, before


class RelationGGNN(nn.Module):
    """Equations 10, 11, 13 and 17: the same hops, over the embeddings of a node's edges instead of its neighbours."""

    def __init__(self, size: int, hops: int) -> None:
        super().__init__()
        self.hops = hops
        self.first_state = nn.Parameter(torch.randn(size) / size**0.5)
        self.relations = nn.Embedding(len(RELATIONS), size)
        self.hop = GatedHop(size)

    def forward(self, graph: Graph) -> Tensor:
        """(N, D). It depends on the labels of a node's edges alone, so nodes with the same labels share the work."""
        counts = graph.relations.new_zeros(len(graph.layout.row), 2, len(RELATIONS))
        for direction, (_, node) in enumerate(graph.directions):
            counts[:, direction].index_put_((node, graph.relations), torch.ones_like(node), accumulate=True)
        counts, kind = counts.unique(dim=0, return_inverse=True)  # (U, 2, relations), (N,)

        sums = counts.to(self.first_state.dtype) @ self.relations.weight  # (U, 2, D)
        sizes = 1 + counts.sum(-1, keepdim=True)
        states = self.first_state.expand(len(counts), -1)
        for _ in range(self.hops):
            states = self.hop(states, *((states[:, None] + sums) / sizes).unbind(1))
        return states.index_select(0, kind)


def _mean(own: Tensor, others: Tensor, neighbour: Tensor, node: Tensor) -> Tensor:
    """For each row of `own`, the mean of it and its neighbours. Edge e brings `others[neighbour[e]]` to `node[e]`."""
    sizes = own.new_ones(len(own)).index_add_(0, node, own.new_ones(len(node)))
    return own.index_add(0, node, others.index_select(0, neighbour)) / sizes[:, None]


def _latest(changed: Tensor) -> Tensor:
    """For each cell of (N, T), the number of the last True at or before it."""
    return changed.flatten().cumsum(0).view_as(changed) - 1
