"""The function that creates each transform, by `Transform.function_name`."""

from collections.abc import Callable

from linreg.design.terms import Term
from linreg.design.transforms.arithmetic import difference, ratio
from linreg.design.transforms.category import category
from linreg.design.transforms.date_part import date_part
from linreg.design.transforms.log import log
from linreg.design.transforms.number import number
from linreg.design.transforms.power import poly
from linreg.design.transforms.spline import spline
from linreg.design.transforms.sqrt import sqrt

# Saved files are rebuilt through these functions, and the contract tests run on each.
TRANSFORMS: frozendict[str, Callable[..., Term]] = frozendict(
    category=category,
    date_part=date_part,
    difference=difference,
    log=log,
    number=number,
    poly=poly,
    ratio=ratio,
    spline=spline,
    sqrt=sqrt,
)
