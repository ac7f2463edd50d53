"""MCP servers, whose tools become experts. Only `session.py` imports the slow client libraries."""
