"""`sqg repair`: a model goes over the rules' decisions. Start at `pipeline`.

One adapter on Flan-T5 has two tasks: `second_look` quotes the span of an unsure turn, and `rewriting` restores the
context of a question that follows a deletion.
"""
