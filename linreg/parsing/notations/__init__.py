"""Notations that only a whole column can establish: number marks, durations, month names and codes."""
