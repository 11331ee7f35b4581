"""What a pass over a large file needs: worker threads, and a temporary copy of the converted rows."""
