"""What a run knows for and against its answers."""
