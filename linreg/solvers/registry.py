"""The registry of solvers. The pages, the command line and the contract tests all read it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from linreg.core.arrays import FloatArray
from linreg.core.errors import UnknownOptionError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.solvers import exact, gd, momentum, qr, sgd, svd
from linreg.solvers.descent import DescentMethod
from linreg.solvers.problem import Problem

COMMON_DESCENT_OPTIONS = ("alpha", "iterations", "stop")


@dataclass(frozen=True)
class DirectSolver:
    """A solver that computes θ without iterating, and takes no options."""

    label: Message
    solve: Callable[[Problem], FloatArray]


@dataclass(frozen=True)
class DescentSolver:
    """An iterative solver. `build_method` takes a problem, the rates or None, and then keyword options."""

    label: Message
    build_method: Callable[..., DescentMethod]

    @property
    def option_names(self) -> list[str]:
        """The options that it takes in addition to `COMMON_DESCENT_OPTIONS`."""
        return list(inspect.signature(self.build_method).parameters)[2:]


SOLVERS: frozendict[str, DirectSolver | DescentSolver] = frozendict(
    exact=DirectSolver(Message("Normal equations"), exact.solve_normal_equations),
    qr=DirectSolver(Message("QR"), qr.solve_qr),
    svd=DirectSolver(Message("SVD"), svd.solve_svd),
    gd=DescentSolver(Message("Gradient descent"), gd.build_batch_descent),
    momentum=DescentSolver(Message("Momentum"), momentum.build_momentum_descent),
    sgd=DescentSolver(Message("Mini-batch descent"), sgd.build_minibatch_descent),
)

DESCENTS = frozendict({name: solver for name, solver in SOLVERS.items() if isinstance(solver, DescentSolver)})


def reject_unknown_options(solver: str, names: Iterable[str], accepted: Sequence[str]) -> None:
    """Raise UnknownOptionError if any of `names` is not among the `accepted` options of `solver`."""
    name = next((name for name in names if name not in accepted), None)
    if name is None:
        return
    if accepted:
        message = Message(
            "The solver {solver} has no option {name}. It takes {options}.",
            solver=solver,
            name=name,
            options=format_list(accepted),
        )
    else:
        message = Message(
            "The solver {solver} has no option {name}. Only the descent solvers, such as gd, take options.",
            solver=solver,
            name=name,
        )
    raise UnknownOptionError(message)


def distribute_options(options: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """Return, for each descent, those of `options` that it accepts."""
    return {
        name: {key: options[key] for key in (*COMMON_DESCENT_OPTIONS, *solver.option_names) if key in options}
        for name, solver in DESCENTS.items()
    }
