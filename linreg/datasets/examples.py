"""The bundled examples. data/README.md gives the source of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from linreg.core.messages import Message
from linreg.core.paths import APP_DIRECTORY
from linreg.core.validation import validate_choice
from linreg.io.read import read_table
from linreg.io.table import Table


@dataclass(frozen=True)
class Example:
    """The metadata of a bundled table. `case` holds input values to suggest for a prediction."""

    title: Message
    description: Message
    target: str
    case: Mapping[str, float | str] = field(default_factory=frozendict)


EXAMPLES = frozendict(
    houses=Example(
        Message("House prices"),
        Message(
            "47 house sales in Portland, Oregon, from Andrew Ng's machine-learning course. "
            "Area is in square feet and price in dollars."
        ),
        "price",
        frozendict(area=1650.0, bedrooms=3.0),
    ),
    rents=Example(
        Message("Rents (categories)"),
        Message("Made-up monthly rents. The district and the balcony are categories."),
        "rent",
    ),
    braking=Example(
        Message("Braking distance (a curve)"),
        Message("Made-up braking tests. A straight line misses the curved relationship with speed."),
        "distance",
    ),
    runners=Example(
        Message("Runners (correlated inputs)"),
        Message("Made-up marathon times. Weekly distance and weekly hours are strongly correlated."),
        "minutes",
    ),
)


def example(name: str = "houses") -> Table:
    """Return the bundled table `name`: "houses", "rents", "braking" or "runners"."""
    return read_table(APP_DIRECTORY / "data" / f"{validate_choice('example', name, EXAMPLES)}.csv")
