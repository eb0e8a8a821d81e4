"""Hugging Face sequence-to-sequence models: loading, LoRA adapters, and fast decoding with CTranslate2.

Nothing here knows about questions. Uses `hub` and `hardware`.
"""
