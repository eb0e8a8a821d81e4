"""What the graph networks need to know of a batch's trees, as indices.

Their sizes depend on the trees, so `collate` makes them: on a device, each would synchronise with the host.
A batch is one graph of N nodes: its words concatenated, without padding.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from sqg_models.inputs.ragged import Ragged
from sqg_models.inputs.syntax_features import NEXT_TREE, RELATIONS, Trees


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


class Kinds(NamedTuple):
    """Nodes whose edges have the same labels are of one kind. There are U kinds."""

    counts: Tensor  # (U, 2, relations) of incoming and of outgoing edges
    of_node: Tensor  # (N,)

    @classmethod
    def of(cls, graph: Graph) -> Self:
        counts = graph.relations.new_zeros(len(graph.layout.row), 2, len(RELATIONS))
        for direction, (_, node) in enumerate(graph.directions):
            counts[:, direction].index_put_((node, graph.relations), torch.ones_like(node), accumulate=True)
        return cls(*counts.unique(dim=0, return_inverse=True))


class Hop(NamedTuple):
    """How a hop's R values come from the rows of the hop before."""

    own: Tensor  # (R,)
    directions: list[tuple[Tensor, Tensor]]  # as a graph's: each message's earlier row, and the value that it goes to


class Versions(NamedTuple):
    """A plan for running a network on T successive versions of the nodes, computing no value twice.

    A change reaches one edge further with each hop. A node that it has not reached keeps its earlier value.
    """

    node: Tensor  # (I,) the node of each distinct input
    version: Tensor  # (I,) and the first version that has it
    hops: list[Hop]
    result_node: Tensor  # (R,) the node of each distinct result
    where: Tensor  # (N, T) which result each node has in each version

    @classmethod
    def of(cls, values: Tensor, graph: Graph, hops: int) -> Self:
        """values: (N, T), whatever tells a node's versions apart."""
        changed = values.diff(prepend=values[:, :1] - 1) != 0
        inputs, before, plans = changed.nonzero(as_tuple=True), _latest(changed), []
        for _ in range(hops):
            reached = changed.long()
            for neighbour, node in graph.directions:
                reached.index_add_(0, node, changed[neighbour].long())
            changed = reached > 0
            own, after, sides = before[changed], _latest(changed), []
            for neighbour, node in graph.directions:
                edge, version = changed[node].nonzero(as_tuple=True)
                sides.append((before[neighbour[edge], version], after[node[edge], version]))
            plans.append(Hop(own, sides))
            before = after
        return cls(inputs[0], inputs[1], plans, changed.nonzero()[:, 0], before)


def _latest(changed: Tensor) -> Tensor:
    """For each cell of (N, T), the number of the last True at or before it."""
    return changed.flatten().cumsum(0).view_as(changed) - 1
