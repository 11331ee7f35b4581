"""The sections of the Playground page."""
