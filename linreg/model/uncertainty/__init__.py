"""Standard errors and ranges that suit the residuals. docs/method.md states the rules."""
