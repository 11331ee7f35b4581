"""The serializable experiment, the lessons, and the computations behind the Learn page."""
