import pytest
import torch

from sqg_models.inputs.syntax_features import NEXT_TREE, RELATIONS, Trees
from sqg_models.layers.ggnn import BiGGNN, RelationGGNN
from sqg_models.layers.graph_plans import Graph, Kinds, Versions
from sqg_models.linguistics.syntax import Syntax

SIZE = 6
# Two sentences in one row, a single word, and a chain that is longer than the hops reach.
ROWS = [
    ([1, 1, 1, 4, 4], ["nsubj", "ROOT", "dobj", "nsubj", "ROOT"]),
    ([0], ["ROOT"]),
    ([1, 2, 3, 4, 5, 5, 5], ["det", "amod", "amod", "unheard-of", "nsubj", "ROOT", "nsubj"]),
]
EDGES = [
    *[(1, 0, "nsubj"), (1, 2, "dobj"), (4, 3, "nsubj"), (2, 3, NEXT_TREE)],
    *[(7, 6, "det"), (8, 7, "amod"), (9, 8, "amod"), (10, 9, "unheard-of"), (11, 10, "nsubj"), (11, 12, "nsubj")],
]
NODES = 13
TREES = Trees.of([Syntax([], [], [], relations, heads) for heads, relations in ROWS])


@pytest.fixture
def graph():
    torch.manual_seed(0)
    return Graph.of(TREES, torch.arange(7) < torch.tensor([[5], [1], [7]]))


def by_the_equations(hop, states, hops, message):
    """One node at a time. `message(states, neighbour, label)` is what an edge brings."""
    for _ in range(hops):
        updated = []
        for node, own in enumerate(states):
            incoming = [message(states, source, label) for source, target, label in EDGES if target == node]
            outgoing = [message(states, target, label) for source, target, label in EDGES if source == node]
            a, b = ((own + sum(side)) / (1 + len(side)) for side in (incoming, outgoing))  # 8-11
            z = torch.sigmoid(hop.gate.weight @ torch.cat([a, b, a * b, a - b]) + hop.gate.bias)  # 15
            updated.append(hop.update(z * a + (1 - z) * b, own))  # 14, 16, 17
        states = updated
    return torch.stack(states)


def test_the_network_follows_the_equations(graph):
    network, nodes = BiGGNN(SIZE, hops=3), torch.randn(NODES, SIZE)
    expected = by_the_equations(network.hop, nodes, 3, lambda states, neighbour, _: states[neighbour])
    torch.testing.assert_close(network(nodes, graph), expected)
    layout = graph.layout
    torch.testing.assert_close(network.run_padded(layout.pad(nodes), TREES, layout.mask), layout.pad(expected))


def test_the_relational_network_follows_the_equations(graph):
    network = RelationGGNN(SIZE, hops=3)

    def embedding(states, neighbour, label):
        return network.relations.weight[RELATIONS.ids.get(label, 0)]

    torch.testing.assert_close(
        network(Kinds.of(graph)), by_the_equations(network.hop, [network.first_state] * NODES, 3, embedding)
    )


def test_versions_equal_separate_runs_and_only_what_a_change_reaches_is_computed(graph):
    network, versions = BiGGNN(SIZE, hops=2), torch.randn(NODES, 1, SIZE).repeat(1, 4, 1)
    changed = torch.zeros(NODES, 4, dtype=torch.bool)
    changed[:, 0] = True
    for node, version in [(6, 1), (6, 3), (5, 3)]:
        changed[node, version] = True
        versions[node, version:] = torch.randn(SIZE)
    plan = Versions.of(changed.cumsum(1), graph, hops=2)
    results = network.run_versions(versions[plan.node, plan.version], plan)
    for version in range(4):
        torch.testing.assert_close(results[plan.where[:, version]], network(versions[:, version], graph))
    assert len(results) == NODES + 3 + 3 + 1  # two hops from node 6 reach 7 and 8; node 5 stands alone
