"""The playground's settings, and the points that are drawn in it."""

from dataclasses import dataclass

import pandas as pd

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.table_names import TableName
from linreg.core.validation import validate_choice, validate_integer, validate_number
from linreg.io.table import Table
from linreg.solvers.scaling import SCALINGS

type Point = tuple[float, float]

# The browser implements these descents itself, so a new entry of `DESCENTS` is not one of them.
PLAYGROUND_METHODS = ("gd", "momentum", "sgd", "race")


@dataclass(frozen=True)
class DrawnPoints:
    """A table of hand-drawn (x, y) `points`, in the columns `input_name` and `target_name`."""

    points: tuple[Point, ...]
    input_name: str = "x"
    target_name: str = "y"

    def validate_fields(self) -> None:
        """Raise LinregError if a field is invalid or exceeds a limit."""
        _validate_points(self.points)
        if len({x for x, _ in self.points}) < 2:
            raise LinregError(Message("A line needs at least two points with different values of x."))
        if len({"", self.input_name, self.target_name}) < 3:
            raise LinregError(Message("The two columns of drawn points need two different names."))

    def generate_table(self) -> Table:
        """Return a table with a row for each point."""
        self.validate_fields()
        frame = pd.DataFrame(list(self.points), columns=[self.input_name, self.target_name], dtype=float)
        return Table.from_frame(frame, TableName.DRAWN_POINTS)


@dataclass(frozen=True)
class PlaygroundSettings:
    """The values of the playground's controls.

    Attributes:
        input_name: The input on the x axis, or None for the one that is most correlated with the target.
        sample_digest: Identifies the sample of the table that `points`, `rate` and `start` were chosen for.
        points: The edited points, or None for the sample.
        is_freehand: Whether `points` were drawn on empty axes, instead of over the sample.
        rate: The learning rate, or None for a fixed fraction of the stability limit.
        start: The intercept and slope of the initial line, in original units.
        scaling: A key of `SCALINGS`.
        method: One of `PLAYGROUND_METHODS`.
        beta: The momentum.
        batch_size: The number of points in a mini-batch.
        is_3d: Whether the cost is drawn as a surface instead of as contours.
        is_private: Whether the settings were chosen on an uploaded table. They are then never serialized.
    """

    input_name: str | None = None
    sample_digest: int = 0
    points: tuple[Point, ...] | None = None
    is_freehand: bool = False
    rate: float | None = None
    start: Point = (0.0, 0.0)
    scaling: str = "minmax"
    method: str = "gd"
    beta: float = 0.3
    batch_size: int = 8
    is_3d: bool = False
    is_private: bool = False

    def validate_fields(self) -> None:
        """Raise LinregError if a field is invalid or exceeds a limit."""
        _validate_points(self.points or ())
        for coefficient in self.start:
            validate_number("start", coefficient)
        if self.rate is not None:
            validate_number("rate", self.rate, above=0)
        validate_choice("scaling", self.scaling, SCALINGS)
        validate_choice("method", self.method, PLAYGROUND_METHODS)
        validate_number("beta", self.beta, minimum=0, below=1)
        limits.DRAWN_POINTS.enforce(validate_integer("batch_size", self.batch_size))


def _validate_points(points: tuple[Point, ...]) -> None:
    limits.DRAWN_POINTS.enforce(len(points))
    for point in points:
        for coordinate in point:
            validate_number("points", coordinate)
