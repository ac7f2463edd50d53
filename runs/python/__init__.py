"""`ripieno.batch`: the command's batch, on rows that a program holds."""
