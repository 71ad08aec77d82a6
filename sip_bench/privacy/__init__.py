"""Finding personal data and keys in text, and masking them."""
