"""Searching for a rubric that agrees better with people's labels."""
