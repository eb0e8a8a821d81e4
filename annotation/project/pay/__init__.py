"""Paying annotators: the terms, the work and hours that they apply to, and the ledger of closed periods."""
