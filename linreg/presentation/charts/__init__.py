"""Altair charts. Field names are fixed; the user's column names appear only as titles and values."""
