"""Where channels and cases come from: YouTube and files."""
