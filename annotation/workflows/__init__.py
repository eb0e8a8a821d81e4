"""The steps that send work out or take it in: push, pull, serve, audit and adjudicate.

Uses `channels`, `project` and `ratings`.
"""
