"""DataFrames for display. Headings and cells are strings in the current language, unless stated otherwise."""
