"""Conversions between domain objects and the current format's schema.

Each field is mapped by an explicit keyword argument, so renaming a domain field cannot change a file.
"""
