"""CorefNet (Gao et al. 2019), and its coreference links."""
