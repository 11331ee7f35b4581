"""The adaptive penalty: ridge with a strength for each term, which also keeps curves smooth."""
