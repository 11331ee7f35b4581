"""The live workbook, and streamed .xlsx tables."""
