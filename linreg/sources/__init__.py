"""Map and merge over rows that are in pandas, in a scanned file or in Dask."""
