"""A rating study, whatever the channel: blind human evaluation of generated questions. Uses `agreement` and `core`.

It follows Chai and Wan (2020), section 5.3, and Fei et al. (2021), section 4.2.
"""
