"""Detection of the header and of rows that are not data."""
