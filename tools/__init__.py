"""Sandboxes, checks, attachments and users' own experts."""
