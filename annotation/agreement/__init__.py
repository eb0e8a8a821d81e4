"""Inter-annotator agreement on any table of votes: kappa, alpha and Dawid-Skene. Uses only `core`."""
