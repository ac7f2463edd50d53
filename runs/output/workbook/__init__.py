"""An output in .xlsx: writing it, and taking in the corrections that a person typed into it."""
