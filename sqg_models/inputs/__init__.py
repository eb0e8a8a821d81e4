"""From passages to tensors, and from words back to text, for any model. Uses `linguistics` and `hub`."""
