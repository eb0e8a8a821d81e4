"""People judge generated questions, blind (Chai and Wan 2020, section 5.3; Fei et al. 2021, section 4.2)."""
