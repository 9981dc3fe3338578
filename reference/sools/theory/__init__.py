"""What is guaranteed, and checks of a finished run against it."""
