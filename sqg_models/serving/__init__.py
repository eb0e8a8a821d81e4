"""`sqg serve`: a page and JSON routes for asking about documents, on this machine alone. It keeps nothing."""
