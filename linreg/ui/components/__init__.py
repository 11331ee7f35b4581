"""Components that need JavaScript."""
