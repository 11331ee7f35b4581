"""Print the speed tables: `python -m benchmarks [fits] [growth] [pages]`, by default all three."""

import sys
from itertools import chain

from benchmarks import fits, growth, pages
from benchmarks.timing import RATIO_HEADER, print_table

TABLES = {
    "fits": (RATIO_HEADER, lambda: chain(fits.run_benchmarks(), growth.compare_csv_reading())),
    "growth": (growth.HEADER, growth.run_benchmarks),
    "pages": (RATIO_HEADER, pages.run_benchmarks),
}

for name in sys.argv[1:] or TABLES:
    header, run_benchmarks = TABLES[name]
    print_table(header, run_benchmarks())
