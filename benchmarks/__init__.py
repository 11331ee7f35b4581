"""Measurements: `python -m benchmarks`. docs/benchmarks.md holds the current figures."""
