"""The search for a more accurate model. Start at `search.py`."""
