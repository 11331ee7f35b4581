"""Questions about one case: what if an input were different, why this number, and what would it take?"""
