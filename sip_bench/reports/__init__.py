"""One report, written in each format."""
