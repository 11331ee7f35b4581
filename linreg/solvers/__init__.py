"""Scaling, the stop rules, and one module for each solver. `registry` lists them."""
