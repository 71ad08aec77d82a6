"""A loopback server between a team's agent and its provider, which records each model call."""
