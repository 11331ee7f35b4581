"""Reading a file into a `Table` or a `Scan`, with notes on each inference."""
