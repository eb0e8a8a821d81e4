"""From passages to tensors, and from words back to text."""
