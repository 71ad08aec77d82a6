"""Making suites: ground truth and sampling for channels; case files; export."""
