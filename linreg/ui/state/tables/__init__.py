"""Changes of table, and what each keeps: the reading overrides and the earlier choices."""
