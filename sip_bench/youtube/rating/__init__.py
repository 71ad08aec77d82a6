"""Ranking a creator's new ideas, beside the predictor's record on that channel."""
