"""The steps that graphs are wired from."""
