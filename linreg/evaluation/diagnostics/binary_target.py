"""Check for a target that is always 0 or 1, whose predictions should stay between the two."""

import numpy as np

from linreg.core.formatting import format_percent
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding
from linreg.model.binary_target import has_binary_target


def check_binary_target(context: DiagnosticContext) -> list[Finding]:
    """Report if the target of `context` is binary, and how often its fitted values are outside 0 to 1."""
    model, target = context.model, context.spec.target
    if not has_binary_target(model):
        return []
    fitted = np.concatenate([model.predictor.evaluate_chunk(chunk).fitted for chunk in context.sample_chunks])
    outside_fraction = float(np.mean(np.abs(fitted - 0.5) > 0.5 + 1e-9)) if len(fitted) else 0.0
    reading = Message(
        "A prediction of 0.3 means that {target} is 1 in about 30% of such cases.", target=target
    )
    caveat = Message(
        "For about {percent} of the rows the prediction is below 0 or above 1, which is impossible for a "
        "proportion.",
        percent=format_percent(outside_fraction, 2),
    )
    message = join_sentences([reading, caveat if outside_fraction else None])
    return [Finding("binary_target", "info", (target,), Message("The prediction is a proportion"), message)]
