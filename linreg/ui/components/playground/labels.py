"""The text of the components. A placeholder whose value is its own name is filled in the browser."""

from collections.abc import Mapping

from linreg.core.languages import get_language
from linreg.core.messages import Message
from linreg.solvers.scaling import SCALINGS

STAGE_LABELS = frozendict(
    play=Message("Play"),
    pause=Message("Pause"),
    step=Message("Take one step"),
    reset=Message("Back to the start"),
    saveImage=Message("Save the panels as a PNG image"),
    scrubber=Message("Step"),
    stepCounter=Message("Step {step}", step="{step}"),
    view=Message("View of the cost surface"),
    contours=Message("Contours"),
    surface=Message("3-D"),
    surfaceTitle=Message("Cost surface"),
    surfaceHint=Message("Drag to turn the surface."),
    surfaceDescription=Message(
        "The path of each descent over the cost surface. In 3-D, the arrow keys turn the surface."
    ),
    contourHint=Message("Each ring joins points of equal cost. The cross is the exact fit."),
    costTitle=Message("Cost by step"),
    costHint=Message("Log scale. Dashed: the lowest cost."),
    costDescription=Message("The cost at each step"),
)

_CONTROL_LABELS = frozendict(
    {name: scaling.label for name, scaling in SCALINGS.items()},
    input=Message("Input"),
    pointHint=Message("Drag a point or the line. Click to add, double-click to remove."),
    touchHint=Message("Drag a point or the line. Tap to add, double-tap to remove."),
    keyboardHint=Message("Enter picks a point, arrows move it, Delete removes it, + adds one."),
    contourHint=Message("Drag anywhere to move the start. The cross is the exact fit."),
    surfaceDescription=Message(
        "The path of the descent over the cost surface. The arrow keys move the start, or turn the 3-D view."
    ),
    interceptAxis=Message("Intercept θ₀"),
    slopeAxis=Message("Slope θ₁"),
    scaledInterceptAxis=Message("Scaled intercept θ₀"),
    scaledSlopeAxis=Message("Scaled slope θ₁"),
    rate=Message("Learning rate α"),
    bestMark=Message("best {rate}", rate="{rate}"),
    limitMark=Message("limit {rate}", rate="{rate}"),
    scaling=Message("Scaling"),
    method=Message("Method"),
    gd=Message("Batch"),
    momentum=Message("Momentum"),
    sgd=Message("Mini-batch"),
    race=Message("All three"),
    beta=Message("Momentum β"),
    batchSize=Message("Batch size"),
    clear=Message("Draw your own points"),
    restore=Message("Reset points and start"),
    export=Message("Use these points as my table"),
    tooManyPoints=Message("There is no room for another point. Remove one first."),
    rateCarried=Message(
        "The stability limit changed greatly, so the learning rate was changed to {rate}.", rate="{rate}"
    ),
)

_VERDICT_LABELS = frozendict(
    noLine=Message("Click in the first panel to add points. A line needs two, at different values of x."),
    convergence=Message(
        "At α = {rate}, descent reaches the exact fit at step {step}.", rate="{rate}", step="{step}"
    ),
    zigzagConvergence=Message(
        "At α = {rate}, descent overshoots from side to side, and reaches the exact fit at step {step}.",
        rate="{rate}",
        step="{step}",
    ),
    nearConvergence=Message(
        "Nearly converged at step {step}: the cost is within 0.01% of its lowest value.", step="{step}"
    ),
    settlement=Message(
        "Random batches make the path noisy. With a decay of {decay}, it settles at step {step}.",
        decay="{decay}",
        step="{step}",
    ),
    divergence=Message(
        "Batch descent diverges: α = {rate} is past the limit of {limit}, so each step overshoots and lands "
        "{factor} times as far up the other side.",
        rate="{rate}",
        limit="{limit}",
        factor="{factor}",
    ),
    atLimit=Message(
        "It never converges: α = {rate} is at the limit, so each step lands just as far up the other side.",
        rate="{rate}",
    ),
    momentumDivergence=Message(
        "Momentum diverges: α = {rate} is past its limit of {limit}, so each swing is wider than the last.",
        rate="{rate}",
        limit="{limit}",
    ),
    noisyDivergence=Message(
        "Mini-batch descent diverges: at α = {rate}, some batches overshoot by more than the others can "
        "correct.",
        rate="{rate}",
    ),
    narrowValley=Message(
        "Unfinished at step {step}: any rate that is safe on the valley's steep walls barely moves along its "
        "floor. Try Z-score scaling.",
        step="{step}",
    ),
    noise=Message(
        "Unfinished at step {step}: random batches keep the path moving, and a decay of {decay} slowly "
        "shrinks its steps.",
        step="{step}",
        decay="{decay}",
    ),
    slowMomentum=Message("Unfinished at step {step}: try another rate, or another momentum.", step="{step}"),
    overshoot=Message(
        "Unfinished at step {step}: α = {rate} is stable, but it overshoots at every step.",
        step="{step}",
        rate="{rate}",
    ),
    shortSteps=Message(
        "Unfinished at step {step}: at α = {rate}, the steps are too short.", step="{step}", rate="{rate}"
    ),
    converged=Message("{method}: converges at step {step}", method="{method}", step="{step}"),
    settled=Message("{method}: settles at step {step}", method="{method}", step="{step}"),
    unfinished=Message("{method}: unfinished at step {step}", method="{method}", step="{step}"),
    jittering=Message("{method}: still noisy at step {step}", method="{method}", step="{step}"),
    diverged=Message("{method}: diverges", method="{method}"),
)

_CHALLENGE_LABELS = frozendict(
    challenges=Message("Four challenges"),
    challengeSolved=Message(
        "Challenge solved: {title}. {explanation}", title="{title}", explanation="{explanation}"
    ),
    tenStepsTitle=Message("Under ten steps"),
    tenStepsTask=Message(
        "Converge from θ = 0 in under ten steps. Changing the learning rate alone is not enough."
    ),
    tenStepsSolution=Message("In a round bowl, the gradient points straight at the exact fit."),
    flipTitle=Message("Flip the slope"),
    flipTask=Message("Move one point so that the exact fit slopes the other way."),
    flipSolution=Message("A point far from the others in x has the leverage to turn the line."),
    edgeTitle=Message("Over the edge"),
    edgeTask=Message("Make batch descent diverge, with a rate less than 5% past the limit."),
    edgeSolution=Message("The limit is sharp. It is 2 divided by the steepest curvature."),
    raceTitle=Message("Win the race"),
    raceTask=Message("Make momentum converge in under a third of the steps that batch descent takes."),
    raceSolution=Message("Momentum gathers speed along the valley, and cancels the zigzag across it."),
)

PLAYGROUND_LABELS = STAGE_LABELS | _CONTROL_LABELS | _VERDICT_LABELS | _CHALLENGE_LABELS


def render_labels(labels: Mapping[str, Message]) -> dict[str, str]:
    """Return the translation of each of `labels`, and under "languageTag" the tag of their language."""
    return {key: str(label) for key, label in labels.items()} | {"languageTag": get_language().tag}
