"""Work that outlasts one question: saved runs, batches, and the runner with its logs."""
