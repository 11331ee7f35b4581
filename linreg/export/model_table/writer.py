"""The public function that writes a table of models, and the choice of its format."""

from collections.abc import Callable, Iterable, Sequence

from linreg.core.validation import reject_unknown_keywords
from linreg.evaluation.comparison.models import compare_on_training_data, validate_models
from linreg.export.model_table.excel import serialize_excel
from linreg.export.model_table.html import serialize_html
from linreg.export.model_table.latex import serialize_latex
from linreg.export.model_table.word import serialize_word
from linreg.model.model import Model
from linreg.presentation.tables.comparison import build_model_tables
from linreg.presentation.tables.document import DocumentTable
from linreg.sources.factory import Data
from linreg.storage.output_files import FilePath, get_input_paths, resolve_table_path, write_atomically

TABLE_SERIALIZERS: frozendict[str, Callable[[Sequence[DocumentTable]], bytes]] = frozendict(
    {
        ".docx": serialize_word,
        ".tex": serialize_latex,
        ".html": serialize_html,
        ".htm": serialize_html,
        ".xlsx": serialize_excel,
    }
)


@reject_unknown_keywords
def write_model_table(
    models: Iterable[Model], data: Data, path: FilePath, *, stars: bool = False, standardised: bool = False
) -> None:
    """Write the models side by side, on the rows that all of them use, and their analysis of variance.

    Args:
        models: Fitted models, usually the smallest first.
        data: The table on which they were fitted.
        path: The output file: .docx, .tex, .html or .xlsx.
        stars: Whether to mark the coefficients whose p value is below 0.05, 0.01 and 0.001.
        standardised: Whether to add each coefficient in standard deviations.
    """
    models = validate_models(models)
    input_paths = [input_path for model in models for input_path in get_input_paths(path, model, data)]
    destination = resolve_table_path(path, input_paths, TABLE_SERIALIZERS)
    tables = build_model_tables(compare_on_training_data(models, data), stars, standardised)
    write_atomically(destination, TABLE_SERIALIZERS[destination.suffix.lower()](tables))
