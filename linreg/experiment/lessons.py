"""The built-in lessons."""

from dataclasses import dataclass, replace
from operator import attrgetter

from linreg.core.messages import Message
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.experiment import Experiment, SharedView, TrainingSettings

_SYNTHETIC_SPEC = ModelSpec(Identity("y"), (to_term("x1"), to_term("x2")))


@dataclass(frozen=True)
class Lesson:
    """A question, the experiment that answers it, and an explanation of the result."""

    title: Message
    question: Message
    explanation: Message
    experiment: Experiment


LESSONS = frozendict(
    {
        "houses": Lesson(
            Message("Exercise 1: house prices"),
            Message("Which of six learning rates fits 47 house prices fastest?"),
            Message(
                "Small rates are slow and α = 1.3 zigzags, while α = 1 gets close within a few steps. Then "
                "open the Compare page: descent and the normal equations give the same price for 1,650 sq "
                "ft and 3 bedrooms."
            ),
            Experiment(points_shown=50, lesson="houses"),
        ),
        "mock": Lesson(
            Message("Exercise 2: a known formula"),
            Message("Can descent recover y = 3.2 + 1.5·x1 + 0.3·x2 from 100 rows?"),
            Message(
                "On the log axis the cost falls in a straight line until it reaches the limit of the "
                "computer's precision, and the table shows θ = (3.2, 1.5, 0.3). The exercise states α = "
                "0.001 for a derivative that is twice a sum over the rows. Here the derivative is a mean, "
                "so the same step is α = 2 · 100 · 0.001 = 0.2."
            ),
            Experiment(
                SyntheticDataConfig(),
                _SYNTHETIC_SPEC,
                TrainingSettings(alphas=(0.2,), iterations=10_000, scaling="none", stop="stalled"),
                log_axis=True,
                lesson="mock",
            ),
        ),
        "scaling": Lesson(
            Message("Why scale?"),
            Message("What happens to the house prices with no scaling?"),
            Message(
                "The curves go flat almost at once, yet no rate is near the answer, and a slightly higher "
                "one diverges. The tab “Scaling side by side” shows the narrow valley that slows them down."
            ),
            Experiment(
                settings=TrainingSettings(alphas=(1e-8, 1e-7, 4e-7, 5e-7), scaling="none"),
                lesson="scaling",
                view=SharedView(train_tab="scalings"),
            ),
        ),
        "too-high": Lesson(
            Message("Too high a rate"),
            Message("How little does it take to turn the best rate into one that diverges?"),
            Message(
                "1.3 is just under this data's limit and 1.35 just over it. Press Play in the tab “The "
                "path”: both jump across the valley at every step, but one lands lower each time and the "
                "other higher."
            ),
            Experiment(
                settings=TrainingSettings(alphas=(1.0, 1.3, 1.35), iterations=40),
                log_axis=True,
                lesson="too-high",
            ),
        ),
        "correlated": Lesson(
            Message("Correlated inputs"),
            Message("Why is descent slow when two inputs move together, even after scaling?"),
            Message(
                "The cost falls quickly at first, and then very slowly. In the tab “The path”, the contours "
                "form a long diagonal valley, because many combinations of the two inputs fit about equally "
                "well. Then switch the method to Momentum."
            ),
            Experiment(
                SyntheticDataConfig(row_count=200, noise=0.05, correlation=0.98),
                _SYNTHETIC_SPEC,
                TrainingSettings(alphas=(0.1, 0.3, 0.9), iterations=200),
                log_axis=True,
                lesson="correlated",
            ),
        ),
    }
)


def restore_lesson(experiment: Experiment) -> Experiment:
    """Open the lesson whose choices `experiment` has, if any. A format-1 link does not name its lesson."""
    get_choices = attrgetter(
        "data", "spec.target_transform", "spec.terms", "settings", "log_axis", "points_shown"
    )
    for name, lesson in LESSONS.items():
        if get_choices(experiment) == get_choices(lesson.experiment):
            return replace(experiment, lesson=name, view=lesson.experiment.view)
    return experiment
