"""What pretrained NLP tools say about a text: parses, mentions, antecedents and answers to questions.

Uses only `settings` and `hub`.
"""
