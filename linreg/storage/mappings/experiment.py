"""The mapping of an experiment, with its settings and its generated data."""

from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.experiment import Experiment, ShareableData, SharedView, TrainingSettings
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.storage.formats.format_2.experiment import (
    DrawnPointsSchema,
    ExperimentSchema,
    PlaygroundSchema,
    SettingsSchema,
    SyntheticDataSchema,
    ViewSchema,
)
from linreg.storage.mappings.design import deserialize_spec, serialize_spec

type _DataSchema = str | SyntheticDataSchema | DrawnPointsSchema | None


def serialize_experiment(experiment: Experiment) -> ExperimentSchema:
    """Convert an experiment to the current format.

    Args:
        experiment: Every setting of the app.

    Returns:
        The schema object.

    Raises:
        ValidationError: If `experiment` has a value that the format cannot hold.
    """
    return ExperimentSchema(
        data=_serialize_data(experiment.data),
        spec=serialize_spec(experiment.spec),
        settings=_serialize_settings(experiment.settings),
        followed=experiment.followed,
        log_axis=experiment.log_axis,
        points_shown=experiment.points_shown,
        level=experiment.level,
        average=experiment.average,
        case=experiment.case,
        pins=tuple(serialize_spec(spec) for spec in experiment.pins),
        has_tuned_descents=experiment.has_tuned_descents,
        lesson=experiment.lesson,
        view=_serialize_view(experiment.view),
        playground=_serialize_playground(experiment.playground),
    )


def deserialize_experiment(schema: ExperimentSchema) -> Experiment:
    """Build an experiment from the current format.

    Args:
        schema: The saved experiment.

    Returns:
        The validated experiment.

    Raises:
        LinregError: If a value is out of range or exceeds a limit.
    """
    experiment = Experiment(
        data=_deserialize_data(schema.data),
        spec=deserialize_spec(schema.spec),
        settings=_deserialize_settings(schema.settings),
        followed=schema.followed,
        log_axis=schema.log_axis,
        points_shown=schema.points_shown,
        level=schema.level,
        average=schema.average,
        case=schema.case,
        pins=tuple(deserialize_spec(spec) for spec in schema.pins),
        has_tuned_descents=schema.has_tuned_descents,
        lesson=schema.lesson,
        view=_deserialize_view(schema.view),
        playground=deserialize_playground(schema.playground),
    )
    experiment.validate_fields()
    return experiment


def _serialize_data(data: ShareableData | None) -> _DataSchema:
    if isinstance(data, DrawnPoints):
        return DrawnPointsSchema(points=data.points, input_name=data.input_name, target_name=data.target_name)
    return _serialize_synthetic_data(data) if isinstance(data, SyntheticDataConfig) else data


def _deserialize_data(schema: _DataSchema) -> ShareableData | None:
    if isinstance(schema, DrawnPointsSchema):
        return DrawnPoints(schema.points, schema.input_name, schema.target_name)
    return _deserialize_synthetic_data(schema) if isinstance(schema, SyntheticDataSchema) else schema


def _serialize_synthetic_data(config: SyntheticDataConfig) -> SyntheticDataSchema:
    return SyntheticDataSchema(
        rows=config.row_count,
        noise=config.noise,
        seed=config.seed,
        coefficients=config.coefficients,
        correlation=config.correlation,
        scale_ratio=config.scale_ratio,
        outliers=config.outliers,
        curve=config.curve,
        uneven=config.uneven,
    )


def _deserialize_synthetic_data(schema: SyntheticDataSchema) -> SyntheticDataConfig:
    return SyntheticDataConfig(
        row_count=schema.rows,
        noise=schema.noise,
        seed=schema.seed,
        coefficients=schema.coefficients,
        correlation=schema.correlation,
        scale_ratio=schema.scale_ratio,
        outliers=schema.outliers,
        curve=schema.curve,
        uneven=schema.uneven,
    )


def _serialize_settings(settings: TrainingSettings) -> SettingsSchema:
    return SettingsSchema(
        solver=settings.solver,
        alphas=settings.alphas,
        iterations=settings.iterations,
        scaling=settings.scaling,
        stop=settings.stop,
        beta=settings.beta,
        batch_size=settings.batch_size,
        decay=settings.decay,
        seed=settings.seed,
    )


def _deserialize_settings(schema: SettingsSchema) -> TrainingSettings:
    return TrainingSettings(
        solver=schema.solver,
        alphas=schema.alphas,
        iterations=schema.iterations,
        scaling=schema.scaling,
        stop=schema.stop,
        beta=schema.beta,
        batch_size=schema.batch_size,
        decay=schema.decay,
        seed=schema.seed,
    )


def _serialize_view(view: SharedView) -> ViewSchema:
    return ViewSchema(
        train_tab=view.train_tab,
        learn_tab=view.learn_tab,
        contour_axes=view.contour_axes,
        open_sections=view.open_sections,
        worked_iteration=view.worked_iteration,
    )


def _deserialize_view(schema: ViewSchema) -> SharedView:
    return SharedView(
        train_tab=schema.train_tab,
        learn_tab=schema.learn_tab,
        contour_axes=schema.contour_axes,
        open_sections=schema.open_sections,
        worked_iteration=schema.worked_iteration,
    )


def _serialize_playground(settings: PlaygroundSettings) -> PlaygroundSchema:
    if settings.is_private:  # its points, rate and initial line are derived from uploaded rows
        return PlaygroundSchema()
    return PlaygroundSchema(
        input_name=settings.input_name,
        sample_digest=settings.sample_digest,
        points=settings.points,
        is_freehand=settings.is_freehand,
        rate=settings.rate,
        start=settings.start,
        scaling=settings.scaling,
        method=settings.method,
        beta=settings.beta,
        batch_size=settings.batch_size,
        is_3d=settings.is_3d,
    )


def deserialize_playground(schema: PlaygroundSchema) -> PlaygroundSettings:
    """Build the playground's settings from `schema`, which a file, a link or the browser has supplied."""
    return PlaygroundSettings(
        input_name=schema.input_name,
        sample_digest=schema.sample_digest,
        points=schema.points,
        is_freehand=schema.is_freehand,
        rate=schema.rate,
        start=schema.start,
        scaling=schema.scaling,
        method=schema.method,
        beta=schema.beta,
        batch_size=schema.batch_size,
        is_3d=schema.is_3d,
    )
