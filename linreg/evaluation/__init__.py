"""Cross-validation, diagnostics, and row samples for charts."""
