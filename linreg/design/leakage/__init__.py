"""Detection of inputs that are derived from the target, on a bounded sample of rows."""
