"""The model specification, its transforms, and the encoder that fitting and prediction share."""
