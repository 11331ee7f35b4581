"""The fitted model: parameters, inference and prediction. A model holds no rows."""
