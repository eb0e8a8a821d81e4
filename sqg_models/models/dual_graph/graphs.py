"""The two graphs of Chai & Wan (2020) and their interaction: sections 4.4 and 4.5, equations 3 to 7.

The G nodes of all passages in a batch form one graph, in which no edge joins two passages.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn


def adjacency(passage: Tensor, sentence: Tensor, delta: int) -> Tensor:
    """(G, G, delta), where [i, j, d] is 1 if j is another node of i's passage, d sentences away from it."""
    distance = (sentence[:, None] - sentence).abs()
    neighbours = (passage[:, None] == passage).fill_diagonal_(False)
    return (neighbours[..., None] & (distance[..., None] == torch.arange(delta, device=passage.device))).float()


class Gates(NamedTuple):
    """The paper calls y "update" and z "reset", but equation 7 gives them the opposite roles, as here."""

    reset: Tensor  # y, (G, D)
    update: Tensor  # z, (G, D)


class Graph(nn.Module):
    """One graph's parameters, shared by all time steps."""

    def __init__(self, size: int, delta: int, keep_bias: float = 0.0) -> None:
        super().__init__()
        self.keep_bias = keep_bias
        self.by_distance = nn.Linear(size, delta * size)  # W_d and b_d, for each distance d < delta
        self.gates = nn.Linear(2 * size, 2 * size, bias=False)  # W_y and W_z
        self.candidate = nn.Linear(2 * size, size, bias=False)  # W_a

    def transfer(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """Equations 3 and 4: what each node (G, D) receives from its neighbours."""
        sent = self.by_distance(nodes).view(-1, nodes.size(-1))  # (G * delta, D)
        received: Tensor = edges.flatten(1) @ sent
        return received

    def compute_gates(self, nodes: Tensor, received: Tensor) -> Gates:
        """Equations 5 and 6."""
        reset, update = self.gates(torch.cat([received, nodes], dim=-1)).chunk(2, dim=-1)
        return Gates(torch.sigmoid(reset), torch.sigmoid(update + self.keep_bias))

    def update(self, nodes: Tensor, received: Tensor, gates: Gates) -> Tensor:
        """Equation 7."""
        candidate = torch.tanh(self.candidate(torch.cat([received, gates.reset * nodes], dim=-1)))
        return gates.update * nodes + (1 - gates.update) * candidate


class Interaction(nn.Module):
    """Updates each graph under the other's gates, or with `swap_gates` off, under its own.

    A single graph always has its own gates, which makes it a gated graph network (Li et al. 2015).
    """

    def __init__(
        self, graphs: int, size: int, delta: int, steps: int, swap_gates: bool, keep_bias: float = 0.0
    ) -> None:
        super().__init__()
        self.graphs = nn.ModuleList(Graph(size, delta, keep_bias) for _ in range(graphs))
        self.steps, self.swap_gates = steps, swap_gates

    def forward(self, nodes: Sequence[Tensor], edges: Tensor) -> Sequence[Tensor]:
        """nodes: (G, D) for each graph, at step 0. edges: from `adjacency`. Gives the nodes at step T."""
        graphs = cast(Sequence[Graph], self.graphs)
        for _ in range(self.steps):
            received = [graph.transfer(x, edges) for graph, x in zip(graphs, nodes, strict=True)]
            gates = list(map(Graph.compute_gates, graphs, nodes, received))
            nodes = list(map(Graph.update, graphs, nodes, received, gates[::-1] if self.swap_gates else gates))
        return nodes
