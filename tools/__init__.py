"""Sandboxes, checks, MCP servers and users' own experts."""
