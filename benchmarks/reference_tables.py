"""The public tables on which prediction is measured. They are read in place, and are not in the project."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import linreg as lr

REFERENCE_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "reference" / "tables"
FOLD_COUNT = 5


@dataclass(frozen=True)
class ReferenceTable:
    """A file, its `target` by name or by index, and the columns that are not inputs."""

    name: str
    file_name: str
    target: str | int
    excluded_columns: tuple[str, ...] = ()

    def load_frame(self, directory=REFERENCE_DIRECTORY):
        """Return the rows that have a target, without `excluded_columns`, and the target's name."""
        frame = lr.read(directory / self.file_name).frame
        target = frame.columns[self.target] if isinstance(self.target, int) else self.target
        excluded = [frame.columns[key] if isinstance(key, int) else key for key in self.excluded_columns]
        return frame.drop(columns=excluded).dropna(subset=target).reset_index(drop=True), target


REFERENCE_TABLES = (
    ReferenceTable("Advertising", "Advertising.csv", "Sales", (0,)),
    ReferenceTable("Auto", "Auto.csv", "mpg", ("name",)),
    ReferenceTable("Red wine", "winequality-red.csv", "quality"),
    ReferenceTable("Penguins", "penguins.csv", "body_mass_g"),
    ReferenceTable("Concrete", "Concrete_Data.xls", -1),
    ReferenceTable("ENB2012", "ENB2012_data.xlsx", "Y1", ("Y2",)),
    ReferenceTable("Fish", "Fish.csv", "Weight"),
    ReferenceTable("WAGE1", "WAGE1.DTA", "wage", ("lwage", "expersq", "tenursq")),
    ReferenceTable("Tianjin", "ProcessedTianjinRentHouseInfo.csv", "月租"),
    ReferenceTable("Seoul", "SeoulBikeData.csv", "Rented Bike Count", ("Date",)),
    ReferenceTable("Ames", "AmesHousing.txt", "SalePrice", ("Order", "PID")),
)


def split_randomly(frame):
    """Yield the training rows and the test rows of each of `FOLD_COUNT` seeded folds of `frame`."""
    folds = np.random.default_rng(0).permutation(len(frame)) % FOLD_COUNT
    for fold in range(FOLD_COUNT):
        yield frame[folds != fold], frame[folds == fold]
