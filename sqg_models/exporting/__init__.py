"""A pretrained run as a standard Hugging Face folder, and as a fast int8 model."""
