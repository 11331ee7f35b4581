"""The session state, its actions, and the result cache. Nothing in this package imports Streamlit.

An action is a pure function whose first parameter is a `SessionState` and that returns a new one. An action
that needs data also takes the `ResultCache`. If it raises, the state is unchanged.
"""
