"""The public learners and classes of functions: numpy only, no I/O, no randomness."""
