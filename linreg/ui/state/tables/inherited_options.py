"""The reading overrides that a file inherits from earlier files.

The same content inherits all of them. A file with the same columns inherits those that name no row, unless
its own cells contradict them.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.parsing.options import ColumnOptions, ReadOptions
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.dataset import Dataset, compute_upload_digest
from linreg.ui.state.history import list_entries
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import Upload


def inherit_options(results: SessionResults, upload: Upload) -> Upload:
    """Return `upload` with the overrides of the latest matching file in the history of `results`.

    `upload` is returned unchanged if it has any override other than a sheet.
    """
    sheet = upload.options.sheet
    if upload.options != ReadOptions(sheet=sheet):
        return upload
    entries = [(entry.reading, entry.schema[0]) for entry in list_entries(results) if entry.reading]
    digest = compute_upload_digest(upload) if entries else None
    for reading, _ in entries:
        if reading.digest == digest and sheet in (None, reading.sheet):
            return replace(upload, options=reading.options)
    default_columns = _read_column_names(results.cache, upload)
    has_tried_layout = False
    for reading, kinds in entries:
        options = replace(reading.options, sheet=sheet) if sheet else reading.options
        columns = frozenset(name for name, _ in kinds)
        if columns != default_columns:
            # Each attempt reads the file, so only the latest overridden layout is tried.
            if has_tried_layout or _clear_layout(options, upload) == _clear_rows(options):
                continue
            has_tried_layout = True
        if inherited := apply_portable_options(results.cache, upload, options, columns):
            return inherited
    return upload


def apply_portable_options(
    cache: ResultCache, upload: Upload, options: ReadOptions, columns: Collection[str]
) -> Upload | None:
    """Return `upload` with those of another file's `options` that suit it, or None if it lacks `columns`."""
    for candidate_options in dict.fromkeys(_list_candidate_options(options, upload)):
        candidate = replace(upload, options=_clear_formats(candidate_options))
        if _read_column_names(cache, candidate).issuperset(columns):
            return _restore_formats(cache, candidate, candidate_options)
    return None


def _list_candidate_options(options: ReadOptions, upload: Upload) -> Iterator[ReadOptions]:
    """A header row is tried last, and is confirmed by the column names that it gives."""
    options = _clear_rows(options)
    if options.encoding and isinstance(upload.content, bytes):
        with suppress(UnicodeDecodeError):
            upload.content.decode()
            options = replace(options, encoding=None)
    yield replace(options, header=None)
    yield _clear_layout(options, upload)
    if options.header:
        yield options


def _clear_rows(options: ReadOptions) -> ReadOptions:
    return replace(options, keep_rows=(), skip_rows=(), units_row=0 if options.units_row == 0 else None)


def _clear_layout(options: ReadOptions, upload: Upload) -> ReadOptions:
    return replace(
        _clear_rows(options), sheet=upload.options.sheet, separator=None, header=None, transpose=None
    )


def _clear_formats(options: ReadOptions, names: Collection[str] | None = None) -> ReadOptions:
    """Remove the decimal marks and date formats of the file, and of the columns `names` (None for all)."""
    columns = (
        replace(column, decimal=None, day_first=None, date_pattern=None, time_unit=None)
        if names is None or column.name in names
        else column
        for column in options.columns
    )
    remaining = tuple(column for column in columns if column != ColumnOptions(column.name))
    return replace(options, decimal=None, day_first=None, columns=remaining)


def _restore_formats(cache: ResultCache, upload: Upload, options: ReadOptions) -> Upload:
    """Return `upload` with `options`, except a format that would change a column that is not in doubt."""
    if options == upload.options:
        return upload
    inferred = cache.get_dataset(upload)
    try:
        contradicted_columns = _find_changed_columns(
            inferred, cache.get_dataset(replace(upload, options=options))
        )
    except LinregError:
        return upload
    return replace(
        upload, options=_clear_formats(options, contradicted_columns) if contradicted_columns else options
    )


def _find_changed_columns(inferred: Dataset, overridden: Dataset) -> list[str]:
    ambiguous_columns = {name for note in inferred.data.notes if note.ambiguous for name in note.columns}
    return [
        name
        for name, column_format in inferred.data.formats.items()
        if column_format.kind in ("number", "date")
        and name not in ambiguous_columns
        and name in overridden.data.formats
        and not inferred.table.frame[name].equals(overridden.table.frame[name])
    ]


def _read_column_names(cache: ResultCache, upload: Upload) -> frozenset[str]:
    try:
        return frozenset(cache.get_dataset(upload).source.kinds)
    except LinregError:
        return frozenset()
