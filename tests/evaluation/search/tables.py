"""A table whose true form is known."""

import numpy as np
import pandas as pd

NOISE_SD = 0.5


def generate_frame(row_count=400, seed=0):
    """Return a curve in `a`, a product of `b` and `c`, a zigzag in `k`, and an input with no effect."""
    rng = np.random.default_rng(seed)
    a, b, c, unused = rng.uniform(-3, 3, (4, row_count))
    k, g = rng.integers(0, 9, row_count), rng.choice(["p", "q", "r"], row_count)
    y = 3 * np.sin(a) + b * c + 3 * (k % 2) + (g == "q") + rng.normal(0, NOISE_SD, row_count)
    return pd.DataFrame({"a": a, "b": b, "c": c, "unused": unused, "k": k, "g": g, "y": y})
