"""Hugging Face models that write text: loading, layouts of a batch, LoRA adapters, and fast decoding with CTranslate2.

Nothing here knows about questions. Uses `hub` and `hardware`.
"""
