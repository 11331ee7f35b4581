"""The implementation of stop="stalled"."""

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray


class StallDetector:
    """A run has stalled when its mean cost over `window_size` steps is no lower than over the window before.

    Momentum and mini-batches do not decrease the cost monotonically, so they need a longer window than 1.
    """

    def __init__(self, window_size: int, initial_cost: float, rate_count: int) -> None:
        self.window_size, self.initial_cost = window_size, initial_cost
        self.previous_mean: FloatArray = np.full((1, rate_count), initial_cost)
        self.pending_costs: FloatArray = np.empty((0, rate_count))

    def detect_stalls(self, costs: FloatArray) -> BoolArray:
        """Return where a run has stalled. Like `costs`, the result is indexed by new step and by rate."""
        buffer = np.vstack([self.pending_costs, costs])
        complete_count = len(buffer) - len(buffer) % self.window_size
        window_means = buffer[:complete_count].reshape(-1, self.window_size, costs.shape[1]).mean(axis=1)
        means = np.vstack([self.previous_mean, window_means])
        is_stalled = np.zeros(buffer.shape, dtype=bool)
        # A cost above the initial cost is an overshoot, which can still decay.
        is_stalled[self.window_size - 1 :: self.window_size] = (window_means >= means[:-1]) & (
            window_means <= self.initial_cost
        )
        self.previous_mean, self.pending_costs = means[-1:], buffer[complete_count:]
        return is_stalled[-len(costs) :]
