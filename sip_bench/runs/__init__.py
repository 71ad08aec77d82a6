"""Planning, queueing, working and resuming runs."""
