"""Errors, messages, formatting, limits and progress. Depends on no other package of linreg."""
