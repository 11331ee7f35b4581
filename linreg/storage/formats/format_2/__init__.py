"""Format 2, the current format. It is frozen: no field name, type or default may change.

The classes imported from format 1 are unchanged. A new field needs a format 3, which likewise imports the
classes that it keeps. mypy then reports the migrations and mappings to update.
"""

from typing import Final

VERSION: Final = 2
