"""Finds what a reply holds: its answer, its code and what it says beside them."""
