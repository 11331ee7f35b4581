"""The comments in the NumPy script. Each translation must be one line."""

from linreg.core.messages import Message

SCRIPT_COMMENTS = frozendict(
    reading=Message("only to read the table"),
    no_scaling=Message("No scaling: the inputs stay as they are."),
    scaling=Message("Put the inputs on one scale, so that one rate suits them all."),
    no_intercept=Message("with no intercept, an input cannot be centred"),
    constant=Message("a constant has no spread"),
    ones=Message("the column of ones is for the intercept"),
    batches=Message(
        "These batches are drawn more simply than the app's, so the path is alike but not the same."
    ),
    decay=Message("shrink the steps, to settle in the noise"),
    stall=Message("Stop when the mean cost over a window of steps is no lower than over the window before."),
    unstable=Message(
        "An unstable rate continues, so that its first increase in cost is not mistaken for convergence."
    ),
    settled=Message("random batches only settle near the lowest cost"),
    diverged=Message("diverged"),
    unscaling=Message("Undo the scaling, to get coefficients in the table's own units."),
    filling=Message(
        "Replace each missing value by its column's median, and append a 0/1 column that marks it."
    ),
)
