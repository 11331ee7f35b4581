"""The notes of a receipt, built from the result of inference."""
