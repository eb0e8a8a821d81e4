"""Talking to an OpenAI-compatible chat server, at an address that the user names. Needs the `chat` extra.

`prompts` says what is asked and reads the reply, `client` asks many at once, and `transport` is the HTTP beneath it.
"""
