"""A batch's output, written from its folder alone: the rows, their answers, and a person's review."""
