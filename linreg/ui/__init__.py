"""The Streamlit app. The scripts in the top-level pages/ directory call the sections defined here."""
