"""Judging other implementations: traces, the judge, hard cases and candidates."""
