"""Tables of models side by side, as Word, LaTeX, HTML or Excel files."""
