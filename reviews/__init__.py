"""A person's review of a batch: which row to read next, and how accurate the table is."""
