"""The values that the reading options in `options.py` can take."""
