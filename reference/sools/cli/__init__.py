"""The commands, their tables and their figures."""
