"""One module for each transform. `base` defines the interface, and `registry` lists the transforms."""
