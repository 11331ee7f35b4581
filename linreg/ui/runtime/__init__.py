"""Changes to how the Streamlit server schedules script runs and sends their messages."""
