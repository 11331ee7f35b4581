"""The public functions that combine several layers. docs/api.md describes them."""
