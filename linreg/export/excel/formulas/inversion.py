"""Inverse prediction on a one-input straight line as formulas: the counterpart of `Model.solve_input`.

The spread of a reading may change along the line, so each bound is found by bisection. The search is over
the share u from 0 to 1, at a distance from the estimate that is proportional to u / (1 − u).
"""

import math
from dataclasses import dataclass

import numpy as np

from linreg.core.messages import Message
from linreg.design.columns import find_sole_transform
from linreg.design.transforms.base import ScalarTransform
from linreg.design.transforms.sqrt import Sqrt
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.inputs import UNIX_EPOCH_SERIAL, build_blank_test
from linreg.export.excel.formulas.notes import add_note, build_range_note, join_notes
from linreg.export.excel.formulas.percentages import scale_cell
from linreg.export.excel.formulas.transforms import build_inverse_formula, build_scalar_formula
from linreg.export.excel.formulas.variance import build_weight, create_variance_formulas
from linreg.model.model import Model
from linreg.model.prediction.dropped_inputs import compute_reduced_whitener
from linreg.model.what_if.roots import Interval
from linreg.model.what_if.solution_notes import SolutionNotes

_BISECTION_STEPS = 40
_MAX_DISTANCE_RATIO = 1e11  # of the first estimate of a bound. The last step reaches ten times as far
_MAX_LOG_DISTANCE = math.log(1e100)


@dataclass(frozen=True)
class SolutionFormulas:
    """The formulas of the results for one target value."""

    estimate: str
    low: str
    high: str
    note: str


def find_line_transform(model: Model) -> ScalarTransform | None:
    """Return the transform in which `model` is a straight line, if it has one input and is one."""
    name, *other_inputs = model.inputs
    if other_inputs or name in model.encoder.levels or not model.required_inputs:
        return None
    transform = find_sole_transform(model.columns, name)
    return transform if isinstance(transform, ScalarTransform) else None


class InversionFormulas:
    """Adds to `builder` the steps that solve its line for one target value.

    Args:
        builder: Holds a model that is a straight line in `transform`.
        transform: The result of `find_line_transform`. The search works on its scale.
        cells: The addresses of the target value, the number of readings, and the level of the range.
    """

    def __init__(
        self, builder: FormulaBuilder, transform: ScalarTransform, cells: tuple[str, str, str]
    ) -> None:
        self._builder, self._transform = builder, transform
        self._target_cell, replicates_cell, level_cell = cells
        model, constants, target = builder.model, builder.constants, builder.model.spec.target
        self._variance_formulas = create_variance_formulas(model.variance_model, constants)
        self._scaled_target = scale_cell(model, constants, builder.steps, target, self._target_cell, None)
        self._target = self._add_step(
            Message("{name} to solve for", name=target),
            f"IF(ISNUMBER({self._target_cell}),"
            f'{build_scalar_formula(model.spec.target_transform, self._scaled_target.formula)},"")',
        )
        self._replicates = self._add_step(
            Message("Readings"),
            f"IF({build_blank_test(replicates_cell)},1,"
            f'IF(AND({replicates_cell}>=1,INT({replicates_cell})={replicates_cell}),{replicates_cell},""))',
        )
        lower, upper = self._variance_formulas.build_quantiles(level_cell)
        self._middle_quantile = self._add_step(Message("Midpoint of the quantiles"), f"({lower}+{upper})/2")
        self._half_width = self._add_step(
            Message("Half the distance between the quantiles"), f"({upper}-({lower}))/2"
        )
        self._add_line_constants()

    def build_solution_formulas(self) -> SolutionFormulas:
        """Add the remaining steps, and return the results."""
        root = f"{self._centre}+({self._target}-{self._intercept})/{self._slope}"
        if isinstance(self._transform, Sqrt):
            root = f'IF({root}>=0,{root},"")'
        root = self._add_step(
            Message("Solution"), f'IF(COUNT({self._target},{self._replicates})=2,{root},"")'
        )
        estimate = self._add_step(Message("Estimate"), f'IF(ISNUMBER({root}),{self._invert(root)},"")')
        distance = self._add_step(
            Message("First estimate of the distance to a bound"),
            f"{self._half_width}*{self._build_scale(root)}/ABS({self._slope})",
        )
        ends = self._list_search_ends(root, distance)
        # A weak slope leaves two unbounded intervals. Either one alone would cover too few cases.
        is_weak = self._add_step(
            Message("The slope is weak"), f"AND({','.join(map(self._build_inside_test, ends))})"
        )
        bounds, unbounded_flags = [], []
        for sign, end in zip("-+", ends, strict=True):
            bound = self._add_bisection_steps(root, f"{sign}{distance}/2", end)
            is_unbounded = f"IF(ISNUMBER({root}),OR({is_weak},AND({distance}>0,{bound}={end})),FALSE)"
            unbounded_flags.append(self._add_step(Message("The interval is unbounded"), is_unbounded))
            bounds.append(self._invert(bound))
        domain = self._builder.model.spec.domains.get(self._transform.column)
        limits = (f"{domain.minimum:g}" if domain else '"-∞"', '"∞"')
        offset = f"+{UNIX_EPOCH_SERIAL}" * (
            self._transform.column in self._builder.model.encoder.date_columns
        )
        low, high = (
            f'IF(ISNUMBER({estimate}),IF({flag},{limit},IFERROR({bound}{offset},{limit})),"")'
            for flag, limit, bound in zip(unbounded_flags, limits, bounds, strict=True)
        )
        note = self._build_note(estimate, *unbounded_flags)
        return SolutionFormulas(f'IF(ISNUMBER({estimate}),{estimate}{offset},"")', low, high, note)

    def _add_step(self, heading: Message, formula: str) -> str:
        return self._builder.steps.add_step(heading, f'IFERROR({formula},"")')

    def _invert(self, value: str) -> str:
        return build_inverse_formula(self._transform, value)

    def _add_line_constants(self) -> None:
        model, add_value = self._builder.model, self._builder.constants.add_value
        selector = np.array(
            [[column.is_intercept, column.scalar_transform == self._transform] for column in model.columns],
            float,
        ).T
        intercept, slope = (selector @ model.estimates.working).tolist()
        root = selector @ model.compute_range_root(compute_reduced_whitener(model, model.inputs), False)
        (intercept_variance, covariance), (_, slope_variance) = (root @ root.T).tolist()
        centre = model.encoder.get_offset(int(model.kept_indices[selector[1].argmax()]))
        self._centre = add_value(Message("Centre of the line"), centre)
        self._intercept = add_value(Message("Value at the centre"), intercept)
        self._slope = add_value(Message("Slope of the line"), slope)
        self._variance_terms = [
            add_value(Message("Variance of that value"), intercept_variance),
            add_value(Message("Twice its covariance with the slope"), 2 * covariance),
            add_value(Message("Variance of the slope"), slope_variance),
        ]

    def _build_fitted(self, value: str) -> str:
        return f"({self._intercept}+{self._slope}*({value}-{self._centre}))"

    def _build_scale(self, value: str) -> str:
        """Return the scale of the range of the mean reading at `value`."""
        spec, fitted, offset = (
            self._builder.model.spec,
            self._build_fitted(value),
            f"({value}-{self._centre})",
        )
        weight = None
        if spec.weights == spec.target:
            weight = build_weight(spec, build_inverse_formula(spec.target_transform, fitted))
        elif spec.weights == self._transform.column:
            weight = build_weight(spec, self._invert(value))
        constant, linear, quadratic = self._variance_terms
        residual_variance = self._variance_formulas.build_residual_variance(fitted, weight)
        fit_variance = f"{constant}+{offset}*({linear}+{offset}*{quadratic})"
        return f"SQRT({fit_variance}+{residual_variance}/{self._replicates})"

    def _build_inside_test(self, value: str) -> str:
        """Return whether the range at `value` contains the target value."""
        score = f"({self._target}-{self._build_fitted(value)})/{self._build_scale(value)}"
        return f"IFERROR(ABS({score}-{self._middle_quantile})<={self._half_width},FALSE)"

    def _list_search_ends(self, root: str, distance: str) -> list[str]:
        low, high = (f"{root}{sign}{_MAX_DISTANCE_RATIO:.0E}*{distance}" for sign in "-+")
        if self._transform.is_multiplicative:  # further values would overflow
            low, high = f"MAX({low},{root}-{_MAX_LOG_DISTANCE})", f"MIN({high},{root}+{_MAX_LOG_DISTANCE})"
        elif isinstance(self._transform, Sqrt):
            low = f"MAX({low},0)"
        return [self._add_step(Message("End of the search"), end) for end in (low, high)]

    def _add_bisection_steps(self, root: str, signed_distance: str, end: str) -> str:
        """Return the address of the bound between `root` and `end`, which is `end` if there is none."""

        def add_point(share: str) -> str:
            point = f"MEDIAN({root},{root}{signed_distance}*({share})/(1-({share})),{end})"
            return self._add_step(Message("Trial value"), f'IF(ISNUMBER({root}),{point},"")')

        share = "0"
        for exponent in range(1, _BISECTION_STEPS + 1):
            is_inside = self._build_inside_test(add_point(f"{share}+1/2^{exponent}"))
            share = self._add_step(
                Message("Share of the way to the bound"),
                f'IF(ISNUMBER({root}),{share}+IF({is_inside},1/2^{exponent},0),"")',
            )
        return add_point(share)

    def _build_note(self, estimate: str, has_no_low: str, has_no_high: str) -> str:
        builder, name, target = self._builder, self._transform.column, self._builder.model.spec.target
        notes = SolutionNotes(builder.model, name)

        def add_unbounded_note(low: float, high: float) -> str:
            return add_note(builder, notes.describe_unbounded_range(Interval(low, high)))

        invalid_target = add_note(
            builder, Message("No solution: {name} is not a number that the model can take.", name=target)
        )
        invalid_count = add_note(
            builder, Message("No solution: the number of readings must be a whole number of at least 1.")
        )
        failure = (
            f"IF(ISNUMBER({self._target}),IF(ISNUMBER({self._replicates}),"
            f"{add_note(builder, notes.describe_unreachable_target())},{invalid_count}),{invalid_target})"
        )
        parts = [
            f"IF({has_no_low},IF({has_no_high},{add_unbounded_note(-math.inf, math.inf)},"
            f'{add_unbounded_note(-math.inf, 1)}),IF({has_no_high},{add_unbounded_note(1, math.inf)},""))',
            *(
                f'IF({condition},{add_note(builder, message)},"")'
                for condition, message in self._scaled_target.notes
            ),
            build_range_note(builder, name, estimate),
        ]
        solved_note = join_notes(",".join(parts))
        return (
            f'IF({build_blank_test(self._target_cell)},"",IF(ISNUMBER({estimate}),{solved_note},{failure}))'
        )
