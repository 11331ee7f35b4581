"""A loaded table, and the defaults that depend on it alone."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.datasets.examples import example
from linreg.design.resolution import get_default_inputs, resolve_spec, use_default_inputs
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.experiment import ShareableData
from linreg.io.assembly import translate_os_errors
from linreg.io.cell_source import find_file
from linreg.io.formats.registry import is_scannable
from linreg.io.read import read_table
from linreg.io.scan import Scan, scan_file
from linreg.io.table import Table
from linreg.sources.factory import create_source
from linreg.ui.state.session import FileReading, TableSchema, Upload
from linreg.ui.state.tables.default_target import choose_default_target

type DatasetKey = ShareableData | Upload


class Dataset:
    """The table that `key` identifies. The constructor reads or generates it.

    Attributes:
        key: The name of an example, a synthetic configuration or an upload.
        data: The table, or a scan of a file on disk.
        table: The rows that are in memory: all of a table, or the first rows of a scan.
        source: The row source over `data`.
        reading: What identifies the rows of an upload, or None for another table.
    """

    def __init__(self, key: DatasetKey) -> None:
        self.key = key
        self.data = _load_data(key)
        self.table = self.data.head if isinstance(self.data, Scan) else self.data
        self.source = create_source(self.data)
        self.reading = None
        if isinstance(key, Upload):
            self.reading = FileReading(compute_upload_digest(key), self.data.layout.sheet, key.options)

    @property
    def is_in_memory(self) -> bool:
        """Whether `table` has every row."""
        return self.table is self.data

    @cached_property
    def schema(self) -> TableSchema:
        """Tables with equal schemas have the same default spec and accept the same specs."""
        return tuple(self.source.kinds.items()), frozenset(self.source.get_unsuitable_inputs())

    @cached_property
    def default_target(self) -> str:
        """The target of the default spec. Raises LinregError if no column holds numbers."""
        return choose_default_target(self.source, self.table)

    def resolve_spec(self, spec: ModelSpec) -> ModelSpec:
        """Validate `spec`. A penalty suspends `robust`, which applies again when the penalty is removed."""
        if self.source.kinds.get(spec.target) == "number":
            get_default_inputs(self.source, spec.target)  # records the target's copies, which the notes name
        return resolve_spec(replace(spec, robust=None) if spec.penalty and spec.robust else spec, self.source)

    def filter_shared_rows(self, row_numbers: tuple[int, ...], previous: Dataset) -> tuple[int, ...]:
        """Return the `row_numbers` that mean the same rows here as in `previous`, a reading of this file."""
        layout, previous_layout = self.data.layout, previous.data.layout
        if not row_numbers or layout.sheet != previous_layout.sheet:
            return ()
        loaded_rows = self.table.row_numbers
        # These two options can move the boundaries of records, and with them every row number.
        has_same_records = (layout.separator, layout.encoding) == (
            previous_layout.separator,
            previous_layout.encoding,
        ) or (
            self.data.row_count == previous.data.row_count
            and np.array_equal(loaded_rows, previous.table.row_numbers)
        )
        if not has_same_records:
            return ()
        requested = np.array(row_numbers)
        is_present = np.isin(requested, loaded_rows)
        if isinstance(self.data, Scan):  # only its first rows are loaded
            is_present |= (requested > loaded_rows[-1]) & ~np.isin(requested, self.data.options.skip_rows)
        return tuple(requested[is_present].tolist())

    def build_default_spec(self, target: str | None = None) -> ModelSpec:
        """Return a spec with the default inputs for `target`, which defaults to `default_target`."""
        target = target or self.default_target
        spec = ModelSpec(Identity(target), tuple(map(to_term, get_default_inputs(self.source, target))))
        with suppress(LinregError):  # the fit reports the error
            spec = replace(spec, missing=use_default_inputs(spec, self.source).missing)
        return spec

    def adapt_spec(self, spec: ModelSpec, previous: Dataset) -> ModelSpec:
        """Return the parts of `spec`, a spec for `previous`, that are valid here. Others get defaults."""
        kinds, previous_kinds = self.source.kinds, previous.source.kinds
        if kinds.get(spec.target) != "number":
            return self.build_default_spec()
        terms = tuple(term for term in spec.terms if all(name in kinds for name in term.input_columns))
        if not terms or (
            previous_kinds.get(spec.target) == "number" and spec == previous.build_default_spec(spec.target)
        ):
            return self.build_default_spec(spec.target)
        if spec.weights not in kinds:
            spec = replace(spec, weights=None, weight_exponent=1.0)
        unchanged_columns = [name for name, kind in kinds.items() if kind == previous_kinds.get(name)]
        optimism = spec.optimism if terms == spec.terms else None
        return restrict_row_options(replace(spec, terms=terms, optimism=optimism), unchanged_columns)


def restrict_row_options(spec: ModelSpec, columns: Collection[str]) -> ModelSpec:
    """Return `spec` without any `time`, `groups` or filter that names a column outside `columns`."""
    time, groups = (
        None if isinstance(name, str) and name not in columns else name for name in (spec.time, spec.groups)
    )
    filters = tuple(row_filter for row_filter in spec.filters if row_filter.column in columns)
    return replace(spec, time=time, groups=groups, filters=filters)


def compute_upload_digest(upload: Upload) -> str:
    """Return the SHA-256 of the content of `upload`. A path is identified by its file's size and time."""
    if isinstance(content := upload.content, Path):
        require_local_mode()
        with translate_os_errors(find_file(content, None)):
            status = content.stat()
        content = ascii((content, status.st_size, status.st_mtime_ns)).encode()
    return upload.absent_digest or hashlib.sha256(content).hexdigest()


def require_local_mode() -> None:
    """Raise LinregError in shared mode, which has no access to the server's files."""
    if limits.is_shared_mode():
        raise LinregError(Message("This server cannot open files by path. Upload the file instead."))


def _load_data(key: DatasetKey) -> Table | Scan:
    if isinstance(key, str):
        return example(key)
    if not isinstance(key, Upload):
        return key.generate_table()
    if not isinstance(key.content, Path):
        return read_table(key.content, key.target_content, name=key.name, options=key.options)
    require_local_mode()
    file = find_file(key.content, None)
    with translate_os_errors(file):
        can_scan = is_scannable(file)
    if can_scan:
        return scan_file(key.content, options=key.options)
    return read_table(key.content, options=key.options)
