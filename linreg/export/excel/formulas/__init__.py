"""The formulas of the live workbook: the counterparts of encoding, prediction and inverse prediction."""
