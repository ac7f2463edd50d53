"""What an answer is: its form, how it is read, and when two are the same."""
