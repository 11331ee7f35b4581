"""A target that is always 0 or 1, for which a prediction is a share."""

import math

from linreg.core.messages import Message
from linreg.model.parameters import ModelParameters

OUTSIDE_SHARE_NOTE = Message("The prediction is a proportion, so a value outside 0 to 1 is impossible.")


def has_binary_target(model: ModelParameters) -> bool:
    """Return whether the target of `model` had only the values 0 and 1 in the training rows."""
    training = model.training
    # Between 0 and 1, only those two values reach the largest possible variance, mean × (1 − mean).
    variance = training.target_sd**2 * (1 - 1 / training.rows_used)
    max_variance = training.target_mean * (1 - training.target_mean)
    return training.ranges[model.spec.target] == (0, 1) and math.isclose(variance, max_variance, rel_tol=1e-9)


def describe_binary_target(model: ModelParameters) -> list[Message]:
    """Return the note on how to read a prediction of `model`, if its target is binary."""
    note = Message(
        "{target} is always 0 or 1, so a prediction is the proportion of such cases in which it is 1.",
        target=model.spec.target,
    )
    return [note] if has_binary_target(model) else []
