"""Working columns as products of their factors, so that some factors can vary while the others stay fixed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray
from linreg.design.encoder import Encoder
from linreg.design.input_values import InputValues
from linreg.design.transforms.base import Transform
from linreg.design.transforms.date_part import RecurringPart

type TransformOutputs = Mapping[Transform, Sequence[NDArray[Any]]]


def list_factor_transforms(encoder: Encoder, inputs: Collection[str]) -> list[Transform]:
    """Return the transforms in the columns of `encoder` that read any of `inputs`."""
    transforms = dict.fromkeys(transform for column in encoder.columns for transform in column.transforms)
    return [item for item in transforms if any(name in inputs for name in item.input_columns)]


def split_transforms(transforms: Sequence[Transform]) -> list[list[Transform]]:
    """Split the `transforms` of one input into those that vary together. A date part varies alone."""
    parts: list[list[Transform]] = [[item] for item in transforms if isinstance(item, RecurringPart)]
    others = [item for item in transforms if [item] not in parts]
    # Beside the parts of a date, its missing-value indicator has nothing to vary with.
    is_only_indicator = bool(parts) and all(item.is_categorical for item in others)
    return [*parts, others] if others and not is_only_indicator else parts


def compute_outputs(
    encoder: Encoder, values: InputValues, transforms: Collection[Transform]
) -> TransformOutputs:
    """Return the output columns of each of `transforms` of `encoder` for `values`."""
    values = encoder.complete_values(values)
    return {item: item.encode_chunk(values, encoder.get_state(item)) for item in transforms}


def multiply_factors(encoder: Encoder, column_index: int, outputs: TransformOutputs) -> FloatArray:
    """Return the product of those factors of working column `column_index` that `outputs` has, or [1]."""
    product = np.ones(1)
    for (transform, output_index), centre, exponent in encoder.get_working_factors(column_index):
        if transform in outputs:
            product = product * (outputs[transform][output_index] - (centre or 0.0)) ** exponent
    return product
