import pytest
import torch

from sqg_models.models.dual_graph.graphs import Interaction, adjacency

SIZE, DELTA, STEPS = 4, 3, 4
# Two passages. Sentence 4 has two nodes, as when answers are not grouped; sentence 9 has no neighbour.
PASSAGE = [0, 0, 0, 0, 0, 0, 1, 1]
SENTENCE = [1, 0, 3, 4, 4, 9, 0, 2]


def received(graph, nodes, i):
    """Equations 3 and 4."""
    weights, biases = graph.by_distance.weight.chunk(DELTA), graph.by_distance.bias.chunk(DELTA)
    total = torch.zeros(SIZE)
    for j, node in enumerate(nodes):
        distance = abs(SENTENCE[i] - SENTENCE[j])
        if j != i and PASSAGE[j] == PASSAGE[i] and distance < DELTA:
            total = total + weights[distance] @ node + biases[distance]
    return total


def gates(graph, a, node, keep_bias):
    """Equations 5 and 6."""
    y, z = (weight @ torch.cat([a, node]) for weight in graph.gates.weight.chunk(2))
    return torch.sigmoid(y), torch.sigmoid(z + keep_bias)


def updated(graph, a, node, y, z):
    """Equation 7."""
    return z * node + (1 - z) * torch.tanh(graph.candidate.weight @ torch.cat([a, y * node]))


@pytest.mark.parametrize(("interact", "keep_bias"), [(True, 0), (False, 0), (True, 2)])
def test_equals_a_plain_loop_over_the_equations(interact, keep_bias):
    torch.manual_seed(0)
    layer = Interaction(2, SIZE, DELTA, STEPS, swap_gates=interact, keep_bias=keep_bias)
    answer_graph, passage_graph = layer.graphs
    u, v = torch.randn(2, len(PASSAGE), SIZE)

    batched = layer([u, v], adjacency(torch.tensor(PASSAGE), torch.tensor(SENTENCE), DELTA))

    for _ in range(STEPS):
        next_u, next_v = [], []
        for i in range(len(PASSAGE)):
            a, a_tilde = received(answer_graph, u, i), received(passage_graph, v, i)
            of_u, of_v = gates(answer_graph, a, u[i], keep_bias), gates(passage_graph, a_tilde, v[i], keep_bias)
            next_u.append(updated(answer_graph, a, u[i], *(of_v if interact else of_u)))
            next_v.append(updated(passage_graph, a_tilde, v[i], *(of_u if interact else of_v)))
        u, v = torch.stack(next_u), torch.stack(next_v)
    torch.testing.assert_close(batched, [u, v])
