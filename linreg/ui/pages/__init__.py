"""The sections of each page, one package for each."""
