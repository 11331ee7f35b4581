"""What the Predict page derives from the session state."""
