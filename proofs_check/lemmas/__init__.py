"""The proofs. Nothing here is trusted: the kernel checks each step, and `results` each statement."""
