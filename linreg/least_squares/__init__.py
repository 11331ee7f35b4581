"""Gram statistics, the least-squares solution that follows from them, splitters and residuals."""
