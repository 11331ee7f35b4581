"""Messages about the settings that make the descents agree with the normal equations."""

from collections.abc import Iterator, Sequence

from linreg.core.formatting import format_list, format_number, format_rate
from linreg.core.messages import Message, Text, join_sentences
from linreg.experiment.experiment import TrainingSettings
from linreg.experiment.tuning import get_iteration_limit
from linreg.presentation.text.sweep import format_required_iterations
from linreg.solvers.gd import compute_min_iterations
from linreg.solvers.registry import DESCENTS
from linreg.solvers.scaling import SCALINGS
from linreg.solvers.solution import SolverResult

OPTION_LABELS = frozendict(
    beta=Message("Momentum β"),
    batch_size=Message("Rows in a batch"),
    decay=Message("Decay"),
    seed=Message("Seed"),
)
STOP_RULE_LABELS = frozendict(
    {
        None: Message("After all iterations"),
        "converged": Message("On convergence"),
        "precise": Message("Well past convergence"),
        "stalled": Message("When the cost stops falling"),
    }
)


def describe_tuning(
    previous: TrainingSettings,
    current: TrainingSettings,
    followed: float | None,
    tuned_labels: Sequence[Text],
) -> Text:
    """Describe every change from the `previous` settings to the `current` ones.

    Args:
        previous: The settings before the tuning.
        current: The settings after it.
        followed: The rate that the Compare page now follows.
        tuned_labels: The other descents that now agree because they are tuned.
    """
    sentences = [
        Message("{setting} changed from {old} to {new}.", setting=label, old=old, new=new)
        for (label, old), (_, new) in zip(_list_settings(previous), _list_settings(current), strict=True)
        if old != new
    ]
    if current != previous and followed is not None and len(current.alphas) > 1:
        sentences.append(Message("The Compare page uses α = {rate}.", rate=format_rate(followed)))
    if tuned_labels:
        sentences.append(Message("Tuned for this page: {solvers}.", solvers=format_list(tuned_labels)))
    return join_sentences(sentences or [Message("No better settings were found, so nothing was changed.")])


def _list_settings(settings: TrainingSettings) -> Iterator[tuple[Message, Text]]:
    rates = format_list([format_rate(alpha) for alpha in settings.alphas]) or Message("none")
    yield Message("Scaling"), SCALINGS[settings.scaling].label
    yield Message("Learning rates"), rates
    yield Message("Iterations"), f"{settings.iterations:,}"
    yield Message("Stop"), STOP_RULE_LABELS[settings.stop]
    for name, label in OPTION_LABELS.items():
        value = getattr(settings, name)
        yield label, Message("Automatic") if value is None else format_number(value, 10)


def describe_remaining_disagreements(results: Sequence[SolverResult]) -> Text:
    """Say why tuning cannot help the descents in `results` that disagree, and which descent does agree."""
    sentences = []
    for result in results:
        if result.agrees or result.solver not in DESCENTS:
            continue
        limit, required = get_iteration_limit(result.problem), compute_min_iterations(result.problem)
        if result.solver == "gd" and required > limit:
            reason = Message(
                "Even at its best rate, gradient descent needs {required} on these z-scores, and the limit "
                "is {limit:,}.",
                required=format_required_iterations(required),
                limit=limit,
            )
        else:
            reason = Message(
                "{solver} did not reach the answer with any of the settings that were tried.",
                solver=DESCENTS[result.solver].label,
            )
        sentences.append(reason)
    agreeing_runs = [
        (result.run.iterations, result.solver) for result in results if result.run and result.agrees
    ]
    if sentences and agreeing_runs:
        iterations, name = min(agreeing_runs)
        sentences.append(
            Message(
                "{solver} reaches the answer by iteration {iterations:,}.",
                solver=DESCENTS[name].label,
                iterations=iterations,
            )
        )
    return join_sentences(sentences)
