"""The algorithms: numpy only, no I/O, no randomness. Start reading at `optimism`."""
