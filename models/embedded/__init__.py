"""The model that runs in this process, with no key."""
