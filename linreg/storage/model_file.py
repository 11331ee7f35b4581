"""The public functions that save and load a model. docs/saved-files.md describes the format."""

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import describe_os_error
from linreg.core.messages import Message
from linreg.io.cell_source import find_file
from linreg.model.model import Model
from linreg.storage.document import encode_model, parse_document, restore_model
from linreg.storage.output_files import FilePath, get_input_paths, resolve_model_path, write_atomically


def save(model: Model, path: FilePath) -> None:
    """Write a model as JSON. The file holds no training rows.

    Args:
        model: A fitted model.
        path: The file to write. If it exists, it must be empty or an earlier saved model.
    """
    if not isinstance(model, Model):
        raise LinregError(
            Message(
                "save takes a model from lr.fit and then a path, not a {type}.", type=type(model).__name__
            )
        )
    write_atomically(resolve_model_path(path, get_input_paths(path, model)), encode_model(model))


def load(path: FilePath) -> Model:
    """Read a model.

    Args:
        path: A file that `save` wrote, or a project file from the app.
    """
    file = find_file(path, None)
    limits.SAVED_BYTES.enforce(file.size)
    try:
        content = file.read()
    except OSError as error:
        message = Message(
            "{file} cannot be opened: {reason}.", file=file.name, reason=describe_os_error(error)
        )
        raise LinregError(message) from error
    schema = parse_document(content, file.name).model
    if schema is None:
        raise LinregError(
            Message(
                "{file} is a project with no model in it. Fit one in the app, and save again.", file=file.name
            )
        )
    return restore_model(schema, file.name)
