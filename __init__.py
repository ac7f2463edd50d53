"""Better answers from the language model you already have."""
