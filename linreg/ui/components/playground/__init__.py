"""The animated panels of the playground and of the Train page. `frontend/` has their JavaScript."""
