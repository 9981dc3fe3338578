"""Traces, candidates' answers and instance files, all read by `reader`."""
