"""The option `linreg fit --search`."""

from typing import Any

from linreg.cli.options import define_option
from linreg.core.messages import Message
lazy from linreg.evaluation.search.result import SearchResult

SEARCH_OPTION = define_option(
    "--search",
    None,
    Message("Search for a more accurate model: the target's scale, curves, interactions and shrinkage."),
)


def serialize_search(result: SearchResult) -> dict[str, Any]:
    """Return `result` for the key "search" of `--json`."""
    return {
        "rmse": result.rmse,
        "initial_rmse": result.initial_rmse,
        "steps": [{"action": step.action, "gain": step.gain, "rmse": step.rmse} for step in result.steps],
        "leaking_inputs": list(result.leaking_inputs),
        "rows_searched": result.searched_row_count,
    }
