"""A rule baseline, which turns the answer's clause into a question. It fills the row of the retracted Syn-QG."""
