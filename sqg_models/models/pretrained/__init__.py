"""The fine-tuned Hugging Face model, and its prompts."""
