"""The local page on which a batch is reviewed."""
