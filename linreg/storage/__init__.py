"""Saved models, projects and links, and atomic writes of every output file.

Reading goes: bytes → the schema of the file's own format → checksum → migration → mapping → domain objects.
Writing goes: domain objects → mapping → the schema of the current format → bytes.
"""
