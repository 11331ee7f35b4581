"""The migration of an experiment."""

from linreg.storage.formats import format_1
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.formats.migrations.design import migrate_spec


def migrate_experiment(experiment: format_1.ExperimentSchema) -> ExperimentSchema:
    """Convert the experiment of a link or a project to format 2.

    Args:
        experiment: A format-1 experiment.

    Returns:
        The equivalent format-2 experiment.
    """
    return ExperimentSchema(
        data=experiment.data,
        spec=migrate_spec(experiment.spec),
        settings=experiment.settings,
        followed=experiment.followed,
        log_axis=experiment.log_axis,
        points_shown=experiment.points_shown,
        level=experiment.level,
        average=experiment.average,
        case=experiment.case,
        pins=tuple(map(migrate_spec, experiment.pins)),
    )
