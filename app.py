"""The entry script: `streamlit run app.py`, or the `linreg` command."""

from linreg.ui.navigation import run_navigation

run_navigation()
