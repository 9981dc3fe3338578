"""Benchmarks, which are never run as tests: `python -m tests.benchmarks`."""
