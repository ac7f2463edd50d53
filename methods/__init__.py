"""Prompts, panels of agents and `auto`'s policy, with no input or output."""
