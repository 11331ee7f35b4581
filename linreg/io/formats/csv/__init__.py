"""Delimited text: encoding, separator detection and parallel parsing."""
