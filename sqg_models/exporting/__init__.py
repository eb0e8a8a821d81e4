"""`sqg export`: a `pretrained` run as a Hugging Face folder and as a fast int8 model. Uses `runs` and `models`."""
