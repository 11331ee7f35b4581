"""The result of a check, and the fixes that several checks offer."""

from dataclasses import dataclass, field, replace
from typing import Literal

from linreg.core.messages import Message, Text
from linreg.design.spec import ModelSpec
from linreg.design.transforms.log import Log
from linreg.evaluation.cross_validation import CrossValidation
from linreg.model.parameters import TrainingSummary


@dataclass(frozen=True)
class Fix:
    """A suggested change to the model.

    Attributes:
        label: The text of its button.
        spec: The spec with the change applied.
        is_scored: Whether the held-out error can judge it. It cannot judge a change of method or of scope.
        scores: The held-out errors before and after it, on the same rows. `score_fixes` sets them.
    """

    label: Message
    spec: ModelSpec
    is_scored: bool = field(default=True, compare=False)
    scores: tuple[CrossValidation, CrossValidation] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return f"Fix(label={str(self.label)!r}, spec={self.spec!r})"


@dataclass(frozen=True)
class Finding:
    """A problem that a check detected.

    Attributes:
        code: The check's key in `CHECKS`.
        severity: "warning" if results may be wrong, and otherwise "info".
        columns: The table's columns that are involved.
        title_text: A short heading.
        message_text: The problem, and its effect on the results.
        rows: The numbers of the rows that are involved.
        fixes: Suggested changes, with the preferred one first.
        is_handled: Whether the stated error, ranges and p values already allow for the problem.
    """

    code: str
    severity: Literal["info", "warning"]
    columns: tuple[str, ...]
    title_text: Message
    message_text: Text
    rows: tuple[int, ...] = ()
    fixes: tuple[Fix, ...] = ()
    is_handled: bool = False

    @property
    def title(self) -> str:
        """`title_text`, rendered."""
        return str(self.title_text)

    @property
    def message(self) -> str:
        """`message_text`, rendered."""
        return str(self.message_text)

    def __repr__(self) -> str:
        """Show the rendered text, because users print the result of `diagnose`."""
        return (
            f"Finding(code={self.code!r}, severity={self.severity!r}, columns={self.columns!r}, "
            f"title={self.title!r}, message={self.message!r}, rows={self.rows!r}, fixes={self.fixes!r})"
        )


def build_drop_input_fix(spec: ModelSpec, name: str) -> Fix:
    """Return the fix that removes the input `name` from `spec`."""
    return Fix(Message("Drop {column}", column=name), spec.drop_input(name))


def build_log_target_fixes(spec: ModelSpec, training: TrainingSummary) -> tuple[Fix, ...]:
    """Return a fix that logs the target of `spec`, if it is untransformed and positive in `training`."""
    if spec.is_target_transformed or training.ranges[spec.target][0] <= 0:
        return ()
    label = Message("Use the log of {target}", target=spec.target)
    return (Fix(label, replace(spec, target_transform=Log(spec.target))),)
