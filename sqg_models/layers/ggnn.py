"""The bidirectional gated graph network (bi-GGNN) over dependency trees. Equations are those of Fei et al. (2021).

A batch is one graph of N nodes: its words concatenated, without padding.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sqg_models.inputs.syntax_features import RELATIONS, Trees
from sqg_models.layers.graph_plans import Graph, Kinds, Versions
from sqg_models.layers.recomputation import Recomputable

# At initialisation each hop keeps sigmoid(2) = 88% of a node's state, which limits over-smoothing.
_KEEP_BIAS = 2.0


class GatedHop(Recomputable):
    """Fuses a node's aggregated messages from the two directions, and updates the node with a GRU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(4 * size, size)
        self.update = nn.GRUCell(size, size)
        nn.init.constant_(self.update.bias_hh[size : 2 * size], _KEEP_BIAS)

    def forward(self, nodes: Tensor, incoming: Tensor, outgoing: Tensor) -> Tensor:
        """All are (N, D)."""
        # 15 reads [a; b; a * b; a - b]. The last block's weights fold into the first two, which saves a quarter.
        of_a, of_b, of_product, of_difference = self.gate.weight.chunk(4, dim=1)
        weight = torch.cat([of_a + of_difference, of_b - of_difference, of_product], dim=1)
        both = torch.cat([incoming, outgoing, incoming * outgoing], dim=-1)
        gate = torch.sigmoid(F.linear(both, weight, self.gate.bias)).to(incoming.dtype)
        updated: Tensor = self.update(torch.lerp(outgoing, incoming, gate), nodes)  # 14, then 16 or 17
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

    def run_versions(self, nodes: Tensor, versions: Versions) -> Tensor:
        """`forward` for several versions at once: from their distinct inputs (I, D) to the distinct results (R, D)."""
        for hop in versions.hops:
            own = nodes.index_select(0, hop.own)
            nodes = self.hop(own, *(_mean(own, nodes, *direction) for direction in hop.directions))
        return nodes

    def run_padded(self, nodes: Tensor, trees: Trees, mask: Tensor) -> Tensor:
        """`forward` on a grid (B, S, D). No size depends on the trees, so it needs no plan, as a search has none."""
        word = torch.arange(mask.size(1), device=mask.device)
        own, before = word[:, None] == word, word[:, None] - 1 == word  # each (S, S)
        incoming = own | (trees.heads[..., None] == word) | (trees.opens_tree[..., None] & before)  # (B, S, S)
        incoming = incoming & (mask[..., None] | own)
        means = [side / side.sum(-1, keepdim=True) for side in (incoming, incoming.mT)]
        for _ in range(self.hops):
            nodes = self.hop(nodes.flatten(0, 1), *((mean @ nodes).flatten(0, 1) for mean in means)).view_as(nodes)
        return nodes * mask[..., None]


class RelationGGNN(nn.Module):
    """Equations 10, 11, 13 and 17: the same hops, over the embeddings of a node's edges instead of its neighbours."""

    def __init__(self, size: int, hops: int) -> None:
        super().__init__()
        self.hops = hops
        self.first_state = nn.Parameter(torch.randn(size) / size**0.5)
        self.relations = nn.Embedding(len(RELATIONS), size)
        self.hop = GatedHop(size)

    def forward(self, kinds: Kinds) -> Tensor:
        """(N, D). It depends on the labels of a node's edges alone, so nodes of one kind share the work."""
        counts = kinds.counts
        sums = counts.to(self.first_state.dtype) @ self.relations.weight  # (U, 2, D)
        sizes = 1 + counts.sum(-1, keepdim=True)
        states = self.first_state.expand(len(counts), -1)
        for _ in range(self.hops):
            states = self.hop(states, *((states[:, None] + sums) / sizes).unbind(1))
        return states.index_select(0, kinds.of_node)


def _mean(own: Tensor, others: Tensor, neighbour: Tensor, node: Tensor) -> Tensor:
    """For each row of `own`, the mean of it and its neighbours. Edge e brings `others[neighbour[e]]` to `node[e]`."""
    sizes = own.new_ones(len(own)).index_add_(0, node, own.new_ones(len(node)))
    return own.index_add(0, node, others.index_select(0, neighbour)) / sizes[:, None]
