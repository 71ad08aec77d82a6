"""One client for every provider, and the ledger that all of its calls go through."""
