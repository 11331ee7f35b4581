"""Conversion of cell text to typed values. It does no file I/O."""
