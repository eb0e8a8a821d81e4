"""Annotation in Label Studio. `client`, `results` and `server` serve any kind of task; the rest is about projects."""
