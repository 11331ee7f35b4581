"""The user's settings as one immutable value, which a link or a project file restores."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from linreg.core import limits
from linreg.core.validation import validate_choice, validate_integer, validate_number
from linreg.datasets.examples import EXAMPLES
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.solvers.descent import STOP_RULES
from linreg.solvers.registry import DESCENTS
from linreg.solvers.scaling import SCALINGS
from linreg.solvers.sweep import EXERCISE_RATES

MAX_OPEN_SECTIONS = 10  # the most that the saved format holds

# The name of an example, or the values that a table is generated from. A link can carry either.
type ShareableData = str | SyntheticDataConfig | DrawnPoints


@dataclass(frozen=True)
class TrainingSettings:
    """The values of the controls on the Train page. None selects the solver's default."""

    solver: str = "gd"
    alphas: tuple[float, ...] = EXERCISE_RATES
    iterations: int = 100
    scaling: str = "zscore"
    stop: str | None = None
    beta: float | None = None
    batch_size: int | None = None
    decay: float | None = None
    seed: int = 0

    def get_solver_options(self, solver: str | None = None) -> dict[str, Any]:
        """Return the keywords other than the rates for `run_sweep` or `run_solver`, omitting any None.

        Args:
            solver: The descent whose options are selected. The default is `self.solver`.
        """
        solver_options = {
            "beta": self.beta,
            "batch_size": self.batch_size,
            "decay": self.decay,
            "seed": self.seed,
        }
        accepted = {name: solver_options.get(name) for name in DESCENTS[solver or self.solver].option_names}
        options = {"iterations": self.iterations, "stop": self.stop, **accepted}
        return {name: value for name, value in options.items() if value is not None}

    def validate_fields(self) -> None:
        """Raise LinregError if a field is invalid or exceeds a limit."""
        validate_choice("solver", self.solver, DESCENTS)
        validate_choice("scaling", self.scaling, SCALINGS)
        limits.RATES.enforce(len(self.alphas))
        for alpha in self.alphas:
            validate_number("alpha", alpha, above=0)
        limits.STEPS.enforce(max(len(self.alphas), 1) * validate_integer("iterations", self.iterations))
        validate_number("seed", self.seed, minimum=0, below=2**32)
        if self.stop is not None:
            validate_choice("stop", self.stop, STOP_RULES)
        if self.beta is not None:
            validate_number("beta", self.beta, minimum=0, below=1)
        if self.batch_size is not None:
            limits.BATCH_ROWS.enforce(validate_integer("batch_size", self.batch_size))
        if self.decay is not None:
            validate_number("decay", self.decay, minimum=0)


@dataclass(frozen=True)
class SharedView:
    """What the Train and Learn pages display. An unknown tab or parameter selects the default.

    Attributes:
        train_tab: The name of the open tab under the cost curves.
        learn_tab: The name of the Learn page's open tab.
        contour_axes: The indices of the parameters on the x and y axes of the contours.
        open_sections: The keys of the open expanders.
        worked_iteration: The iteration of the Learn page's worked step.
    """

    train_tab: str | None = None
    learn_tab: str | None = None
    contour_axes: tuple[int, int] | None = None
    open_sections: tuple[str, ...] = ()
    worked_iteration: int = 1


@dataclass(frozen=True)
class Experiment:
    """The data, model specification, training settings and display settings of a session."""

    data: ShareableData | None = "houses"  # None for the user's table
    spec: ModelSpec = field(
        default_factory=lambda: ModelSpec(Identity("price"), (to_term("area"), to_term("bedrooms")))
    )
    settings: TrainingSettings = field(default_factory=TrainingSettings)
    followed: float | None = None  # the learning rate whose run the other pages use; None for the fastest
    log_axis: bool = False
    points_shown: int | None = None  # the number of points plotted for each cost curve; None for all
    level: float = 0.95
    average: bool = False
    # The stored values of the new case; empty for the table's default case. Dates are in days since
    # 1970. A string is a level, or typed text that is not a number.
    case: tuple[tuple[str, float | str], ...] = ()
    pins: tuple[ModelSpec, ...] = ()
    # Whether Compare runs the descents other than `settings.solver` with tuned options instead of defaults.
    has_tuned_descents: bool = False
    lesson: str | None = None  # the key in `LESSONS` of the open lesson
    view: SharedView = field(default_factory=SharedView)
    playground: PlaygroundSettings = field(default_factory=PlaygroundSettings)

    def filter_excluded_rows(self, filter_rows: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Experiment:
        """Apply `filter_rows` to `without_rows` of the spec and of every pin."""
        spec, *pins = (
            replace(spec, without_rows=filter_rows(spec.without_rows)) for spec in (self.spec, *self.pins)
        )
        return replace(self, spec=spec, pins=tuple(dict.fromkeys(pins)))

    def clear_excluded_rows(self) -> Experiment:
        """Return a copy in which neither the spec nor any pin excludes rows."""
        return self.filter_excluded_rows(lambda _: ())

    def validate_fields(self) -> None:
        """Raise LinregError for a value outside its control's range. Specs are validated with their table."""
        if isinstance(self.data, str):
            validate_choice("data", self.data, EXAMPLES)
        elif self.data is not None:
            self.data.validate_fields()
        self.settings.validate_fields()
        self.playground.validate_fields()
        validate_integer("worked_iteration", self.view.worked_iteration)
        validate_number("level", self.level, minimum=0.5, below=0.9991)
        if self.points_shown is not None:
            validate_number("points_shown", self.points_shown, minimum=2, below=limits.STEPS.value + 2)
        for name, value in self.case:
            if not isinstance(value, str):
                validate_number(f"case[{name!r}]", value)
        limits.PINS.enforce(len(self.pins))
