"""English word lists and morphology, so that rules need no tagger. Uses nothing else in the package."""
