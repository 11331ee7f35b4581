"""Scripts that drive the playground in a real browser."""
