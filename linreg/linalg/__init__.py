"""Double-double arithmetic, symmetric elimination, and the BLAS thread limit."""
