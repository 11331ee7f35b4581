"""Tables and predictions written as CSV, Excel or Parquet."""
