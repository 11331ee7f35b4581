"""Which inputs matter: their ranking, and the effect of each."""
