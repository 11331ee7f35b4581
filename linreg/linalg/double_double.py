"""Double-double arithmetic: about 32 significant digits, each number stored as the sum of two floats.

`np.longdouble` is no substitute, because it is float64 on Windows and Apple silicon. `DoubleDouble` has the
operators of an array, so the same code runs at either precision.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg.core.arrays import FloatArray

# A float array or a `DoubleDouble`. Code that takes either uses only the operators that they share.
# A union would need casts throughout, since it cannot express that two values have the same precision.
type AnyPrecisionArray = Any

# Products of two 20-bit slices, summed over 4,096 rows, need 52 bits: BLAS computes them exactly.
_SLICE_BITS = 20
_MAX_EXACT_ROWS = 4096
_SLICE_COUNT = 4
_MAX_SPARSE_DENSITY = 0.85


class DoubleDouble:
    """An array whose values are `hi + lo`, where `lo` is the rounding error of `hi`."""

    __slots__ = ("hi", "lo")
    __array_ufunc__ = None  # makes NumPy defer to the reflected operators

    def __init__(self, hi: ArrayLike, lo: FloatArray | None = None) -> None:
        self.hi: FloatArray = np.asarray(hi, dtype=np.float64)
        self.lo: FloatArray = np.zeros(self.hi.shape) if lo is None else lo

    @property
    def shape(self) -> tuple[int, ...]:
        return self.hi.shape

    @property
    def T(self) -> DoubleDouble:
        return DoubleDouble(self.hi.T, self.lo.T)

    def __len__(self) -> int:
        return len(self.hi)

    def __getitem__(self, index: Any) -> DoubleDouble:
        return DoubleDouble(self.hi[index], self.lo[index])

    def __setitem__(self, index: Any, value: AnyPrecisionArray) -> None:
        self.hi[index], self.lo[index] = _get_components(value)

    def __neg__(self) -> DoubleDouble:
        return DoubleDouble(-self.hi, -self.lo)

    def __add__(self, other: AnyPrecisionArray) -> DoubleDouble:
        hi, lo = _get_components(other)
        total = self.hi + hi
        virtual_addend = total - self.hi
        return _renormalise_pair(
            total, ((self.hi - (total - virtual_addend)) + (hi - virtual_addend)) + (self.lo + lo)
        )

    __radd__ = __add__

    def __sub__(self, other: AnyPrecisionArray) -> DoubleDouble:
        return self.__add__(-other)

    def __rsub__(self, other: AnyPrecisionArray) -> DoubleDouble:
        return (-self).__add__(other)

    def __mul__(self, other: AnyPrecisionArray) -> DoubleDouble:
        hi, lo = _get_components(other)
        product = self.hi * hi
        (a, b), (c, d) = _split_mantissa(self.hi), _split_mantissa(hi)
        error = ((a * c - product) + a * d + b * c) + b * d
        return _renormalise_pair(product, error + (self.hi * lo + self.lo * hi))

    __rmul__ = __mul__

    def __truediv__(self, other: AnyPrecisionArray) -> DoubleDouble:
        divisor = to_double_double(other)
        quotient = self.hi / divisor.hi
        return _renormalise_pair(quotient, (self - divisor * quotient).hi / divisor.hi)

    def __matmul__(self, other: AnyPrecisionArray) -> DoubleDouble:
        return compute_inner_products(self, to_double_double(other).T)

    def __rmatmul__(self, other: AnyPrecisionArray) -> DoubleDouble:
        return compute_inner_products(to_double_double(other), self.T)


def to_double_double(values: AnyPrecisionArray) -> DoubleDouble:
    """Return `values` in double-double precision."""
    return values if isinstance(values, DoubleDouble) else DoubleDouble(values)


def to_float64(values: AnyPrecisionArray) -> FloatArray:
    """Return `values` rounded to float64, as a view and not a copy."""
    return values.hi if isinstance(values, DoubleDouble) else np.asarray(values)


def match_precision(reference: AnyPrecisionArray, values: FloatArray) -> AnyPrecisionArray:
    """Return `values` at the precision of `reference`."""
    return DoubleDouble(values) if isinstance(reference, DoubleDouble) else values


def compute_sqrt(values: FloatArray) -> DoubleDouble:
    """Return the square roots of the positive `values` in double-double precision."""
    root = np.sqrt(values)
    return DoubleDouble(root, (values - DoubleDouble(root) * root).hi / (2 * root))


def round_up_to_power_of_two(magnitudes: FloatArray) -> FloatArray:
    """Return the next power of two above each of `magnitudes`. Scaling by it is exact."""
    return np.ldexp(1.0, np.frexp(magnitudes)[1])


def compute_gram(rows: AnyPrecisionArray) -> AnyPrecisionArray:
    """Return the Gram matrix `rows @ rows.T`, at the precision of `rows`."""
    # Unlike `np.dot`, `@` holds the GIL when its result is small, however long the rows are.
    return compute_inner_products(rows, rows) if isinstance(rows, DoubleDouble) else np.dot(rows, rows.T)


def compute_inner_products(left: DoubleDouble, right: DoubleDouble) -> DoubleDouble:
    """Return `left @ right.T`, by the error-free splitting of Ozaki, Ogita, Oishi and Rump."""
    total = DoubleDouble(np.zeros((len(left), len(right))))
    for start in range(0, left.shape[1], _MAX_EXACT_ROWS):
        span = np.s_[:, start : start + _MAX_EXACT_ROWS]
        a = _split_into_slices(left[span])
        b = a if right is left else _split_into_slices(right[span])
        products = _multiply_slices(a, b).reshape(_SLICE_COUNT, len(left), _SLICE_COUNT, len(right))
        # Products of one order have the same scale, so the sums of the first three orders are exact too.
        orders = np.zeros((_SLICE_COUNT, *total.shape))
        for i in range(_SLICE_COUNT):
            for j in range(_SLICE_COUNT):
                orders[min(i + j, _SLICE_COUNT - 1)] += products[i, :, j]
        total = total + (DoubleDouble(orders[2]) + orders[3] + orders[1] + orders[0])
    return total


def _multiply_slices(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return `left @ right.T`, skipping rows of zeros: an indicator or small integer fills one slice."""
    if left is not right or (is_nonzero := left.any(axis=1)).mean() > _MAX_SPARSE_DENSITY:
        return np.asarray(left @ right.T)
    products, nonzero_rows = np.zeros((len(left), len(left))), left[is_nonzero]
    products[np.ix_(is_nonzero, is_nonzero)] = compute_gram(nonzero_rows)
    return products


def _split_into_slices(rows: DoubleDouble) -> FloatArray:
    """Return three 20-bit slices of every row and then the remainder, stacked vertically."""
    slices = np.empty((_SLICE_COUNT, *rows.shape))
    remainder = slices[-1]
    remainder[:] = rows.hi
    upper_bound = round_up_to_power_of_two(np.maximum(remainder.max(axis=1), -remainder.min(axis=1)))[:, None]
    for index, part in enumerate(slices[:-1], start=1):
        rounding_constant = upper_bound * (1.5 * 2.0 ** (52 - _SLICE_BITS * index))
        np.add(remainder, rounding_constant, out=part)
        part -= rounding_constant
        remainder -= part
    remainder += rows.lo
    return slices.reshape(-1, rows.shape[1])


def _get_components(value: AnyPrecisionArray) -> tuple[Any, Any]:
    return (value.hi, value.lo) if isinstance(value, DoubleDouble) else (value, 0.0)


def _split_mantissa(values: Any) -> tuple[Any, Any]:
    """Apply Dekker's split into two 26-bit halves, whose products are exact."""
    scaled = values * 134217729.0
    upper = scaled - (scaled - values)
    return upper, values - upper


def _renormalise_pair(large: Any, small: Any) -> DoubleDouble:
    hi = large + small
    return DoubleDouble(hi, small - (hi - large))
