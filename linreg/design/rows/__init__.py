"""Which rows of a table a fit uses."""
