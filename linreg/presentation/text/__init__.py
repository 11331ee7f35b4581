"""Messages that describe results."""
