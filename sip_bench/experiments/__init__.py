"""One decision: a baseline, its candidates, and the confirmation of their winner."""
