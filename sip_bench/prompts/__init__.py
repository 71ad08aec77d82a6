"""Prompts: their templates, and where their texts come from."""
