"""The bundled examples, and synthetic data."""
