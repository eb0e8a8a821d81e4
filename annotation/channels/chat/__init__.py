"""A model on a chat server as an annotator. It is no `--via`, since it works beside people who have a channel."""
