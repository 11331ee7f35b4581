"""Parsing of new cases, and their predictions, intervals and notes."""
