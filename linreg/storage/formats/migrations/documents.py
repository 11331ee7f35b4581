"""The migration of a model file or a project file."""

from linreg.storage.formats import format_1, format_2
from linreg.storage.formats.format_2.documents import ModelDocument, ProjectDocument
from linreg.storage.formats.migrations.experiment import migrate_experiment
from linreg.storage.formats.migrations.model import migrate_model
from linreg.storage.formats.migrations.reading import migrate_read_options


def migrate_document(
    document: format_1.ModelDocument | format_1.ProjectDocument,
) -> ModelDocument | ProjectDocument:
    """Convert a model file or a project file to format 2.

    Args:
        document: A format-1 document whose checksum has been verified.

    Returns:
        The equivalent format-2 document. Its checksum is unset, because it is only mapped, never written.
    """
    if isinstance(document, format_1.ModelDocument):
        return ModelDocument(
            format=document.format, version=format_2.VERSION, model=migrate_model(document.model)
        )
    return ProjectDocument(
        format=document.format,
        version=format_2.VERSION,
        experiment=migrate_experiment(document.experiment),
        model=None if document.model is None else migrate_model(document.model),
        file_name=document.file_name,
        options=migrate_read_options(document.options),
        target_name=document.target_name,
        content=document.content,
        target_content=document.target_content,
    )
