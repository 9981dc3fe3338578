"""The proofs. None is trusted: the kernel checks each step, and `results` each statement."""
