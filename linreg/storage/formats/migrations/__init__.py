"""Conversions from format 1 to format 2. An object whose class both formats share is passed through."""
