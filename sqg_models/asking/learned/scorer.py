"""The network that gives each of a passage's phrases its probability of being an answer.

Shapes: B passages, S words, P phrases in all, D features.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sqg_models.asking.learned.features import STATE_SIZE, TRAIT_COUNT, Features
from sqg_models.asking.learned.phrases import MAX_PHRASE_WORDS
from sqg_models.asking.pos_tagging import Tag
from sqg_models.layers.recurrent import BiRNN

SIZE = 128
DROPOUT = 0.15


class PhraseScorer(nn.Module):
    """A BiLSTM over the words, and a feed-forward layer over each phrase's first word, last word, mean and width."""

    def __init__(self) -> None:
        super().__init__()
        self.states = nn.Linear(STATE_SIZE, SIZE)
        self.traits = nn.Linear(TRAIT_COUNT, SIZE, bias=False)
        self.tags = nn.Embedding(len(Tag), SIZE)
        self.context = BiRNN(nn.LSTM, SIZE, SIZE)
        self.roles = nn.Linear(2 * SIZE, 3 * SIZE)
        self.widths = nn.Embedding(MAX_PHRASE_WORDS, SIZE)
        self.styles = nn.Embedding(2, SIZE)
        self.output = nn.Linear(SIZE, 1, bias=False)
        self.dropout = nn.Dropout(DROPOUT)
        for embedding in (self.tags, self.widths, self.styles):
            nn.init.normal_(embedding.weight, std=0.1)

    def forward(self, passages: Sequence[Features], standalone: Sequence[bool]) -> list[Tensor]:
        """The log-probabilities of each passage's phrases, as answers to SQuAD's kind of question or to CoQA's."""
        states, tags, traits, _ = (pad_sequence(list(each), batch_first=True) for each in zip(*passages, strict=True))
        mask = torch.arange(tags.size(1)) < torch.tensor([len(each.tags) for each in passages])[:, None]  # (B, S)
        style = self.styles(torch.tensor(standalone).long())  # (B, D)
        words = torch.tanh(self.states(states.float()) + self.traits(traits) + self.tags(tags) + style[:, None])
        in_context, _ = self.context(self.dropout(words), mask)  # (B, S, D)
        as_first, as_last, as_inside = self.roles(self.dropout(torch.cat([words, in_context], -1))).chunk(3, -1)
        sums = as_inside.cumsum(1)

        counts = [len(each.phrases) for each in passages]
        rows = torch.arange(len(passages)).repeat_interleave(torch.tensor(counts))  # (P,)
        first, last = torch.cat([each.phrases for each in passages]).unbind(1)  # (P,)

        def at(values: Tensor, indices: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, rows * tags.size(1) + indices)  # (P, D)

        mean = (at(sums, last) - at(sums - as_inside, first)) / (last - first + 1)[:, None]
        hidden = at(as_first + style[:, None], first) + at(as_last, last) + mean + self.widths(last - first)
        return [scores.log_softmax(0) for scores in self.output(hidden.relu())[:, 0].split(counts)]
