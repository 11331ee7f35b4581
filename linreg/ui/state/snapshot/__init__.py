"""A snapshot is a session's state as text, which the browser tab keeps and can send back."""
