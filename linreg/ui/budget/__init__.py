"""A shared server's total budget for memory and heavy work. Start at scheduler.py."""
