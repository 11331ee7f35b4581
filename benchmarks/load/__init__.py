"""The load test, its simulated users and their websocket client."""
