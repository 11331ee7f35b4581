"""The `Transform` interface: how input columns become columns of the design matrix."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from numpy.typing import NDArray

from linreg.core.column_kinds import ColumnKind
from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.design.input_values import InputValues
from linreg.sources.chunk import CategoryCodes, Chunk

# What a transform learns from the training rows, such as levels or knots. It is saved with the model.
type TransformState = tuple[float | str, ...]
type TransformArgument = Transform | str | int | float | None
# A quantity that can be missing, and is filled as a whole: a numeric column, a category or a ratio.
type Variable = str | Transform
# The number of rows that have each label. The key None counts the missing values.
type LabelCounts = Mapping[str | None, int]


class TrainingData(Protocol):
    """What `Transform.learn_state` may read. It is the same for a frame, a scan and Dask."""

    def get_label_counts(self, transform: Transform) -> LabelCounts:
        """Return the number of rows used that have each label of the categorical `transform`."""

    @property
    def sample(self) -> InputValues:
        """The numeric columns in a bounded sample of the rows used. Missing values are not filled."""


@dataclass(frozen=True)
class Domain:
    """The values of an input column for which a transform is defined.

    Attributes:
        minimum: The lower bound.
        includes_minimum: Whether the bound itself is valid.
        fit_advice: Follows the error for a training row outside the domain.
        prediction_note: The note for a new case outside the domain.
    """

    minimum: float
    includes_minimum: bool
    fit_advice: Message
    prediction_note: Message

    def excludes(self, values: Any) -> Any:
        """Return whether a number, or each element of an array, is outside the domain. NaN is not."""
        return values < self.minimum if self.includes_minimum else values <= self.minimum


@dataclass(frozen=True)
class ResolvedColumns:
    """The table's columns that a spec refers to.

    Attributes:
        names: The table's spelling of each requested name.
        kinds: The kind of each column of the table.
        categories: The transform of each column that is a category. A bare column name means it.
    """

    names: Mapping[str, str]
    kinds: Mapping[str, ColumnKind]
    categories: Mapping[str, Transform]

    def require_numeric(self, column: str, function_name: str) -> str:
        """Return the table's spelling of `column`. Raise LinregError unless `function_name` can take it."""
        name = self.reject_dates(column, function_name)
        if self.kinds[name] == "text":
            raise build_category_error(name)
        return name

    def reject_dates(self, column: str, function_name: str) -> str:
        """Return the table's spelling of `column`. Raise LinregError for `function_name` if it has dates."""
        name = self.names[column]
        if self.kinds[name] == "date":
            raise LinregError(
                Message(
                    "{column} holds dates, so it cannot be used as a {function}. Use it as a trend over "
                    "time.",
                    column=name,
                    function=function_name,
                )
            )
        return name


def build_category_error(column: str) -> LinregError:
    """Return the error for a numeric transform of the category `column`."""
    return LinregError(
        Message("{column} is a category, so it has no log or powers. Use it as it is.", column=column)
    )


class Basis(NamedTuple):
    """One output column of a transform. Every design column is a product of these."""

    transform: Transform
    output_index: int = 0


class Transform(ABC):
    """Maps input columns to design columns. Subclasses are frozen dataclasses.

    `function_name` and `arguments` are the transform's external form: generated scripts call
    `lr.<function_name>(*arguments)`, and saved files store the same pair.
    """

    function_name: ClassVar[str]
    # Its outputs are 0/1 indicators of mutually exclusive levels, the baseline first.
    is_categorical: ClassVar[bool] = False

    @property
    @abstractmethod
    def input_columns(self) -> tuple[str, ...]:
        """The table columns that it reads."""

    @property
    @abstractmethod
    def arguments(self) -> tuple[TransformArgument, ...]:
        """The positional arguments of the public function that creates it."""

    @property
    @abstractmethod
    def label(self) -> str:
        """Its name in tables of terms, such as `log(area)`."""

    @abstractmethod
    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        """Return it with the names in `columns`. Raise LinregError if an input has the wrong kind."""

    def learn_state(self, data: TrainingData) -> TransformState:  # noqa: ARG002
        """Learn from `data` whatever `get_column_names` and `encode_chunk` need."""
        return ()

    def is_valid_state(self, state: TransformState) -> bool:  # noqa: ARG002
        """Return whether `learn_state` could have returned `state`, which comes from a file."""
        return True

    def get_labels(self, rows: Chunk) -> CategoryCodes:
        """Return the label of each of `rows`, for `TrainingData.get_label_counts`. It must be categorical."""
        raise NotImplementedError

    @abstractmethod
    def get_column_names(self, state: TransformState) -> Sequence[str]:
        """Return the name of each output column, given the learned `state`."""

    @abstractmethod
    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:
        """Return each output column for `values`, in original units, given the learned `state`."""

    def get_basis(self, output_index: int) -> tuple[Basis, int]:
        """Return output `output_index` as a basis and its exponent, so that equal columns compare equal."""
        return Basis(self, output_index), 1

    @property
    def category_columns(self) -> tuple[str, ...]:
        """The inputs that it reads from `InputValues.codes`. The others are read as numbers."""
        return ()

    @property
    def variables(self) -> tuple[Variable, ...]:
        """What it reads that can be missing."""
        return self.input_columns

    @property
    def root(self) -> Transform:
        """The transform of which it is a curve, if it is a power or a spline. Otherwise itself."""
        return self

    @property
    def domains(self) -> Mapping[str, Domain]:
        """The domain of each input column that has a restricted one."""
        return {}

    @property
    def description(self) -> Text:
        """Its name in a one-line description of a model."""
        return self.label

    @property
    def notation_note(self) -> Message | None:
        """Explains its notation below a printed equation."""
        return None


@dataclass(frozen=True)
class ScalarTransform(Transform):
    """An increasing function of one numeric column. It can also transform the target."""

    column: str

    # A difference on the transformed scale is a ratio in original units.
    is_multiplicative: ClassVar[bool] = False

    @abstractmethod
    def apply(self, values: Any) -> Any:
        """Transform `values`, a number or an array in original units."""

    @abstractmethod
    def invert(self, values: Any) -> Any:
        """Convert transformed `values` back to original units."""

    @property
    def input_columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.column,)

    @property
    def label(self) -> str:
        return f"{self.function_name}({self.column})"

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        return type(self)(columns.require_numeric(self.column, self.function_name))

    def get_column_names(self, state: TransformState) -> Sequence[str]:  # noqa: ARG002
        return [self.label]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:  # noqa: ARG002
        return [self.apply(values.get_numbers(self.column))]
