from tests.export.conftest import every_term, models, new_shops, shops

__all__ = ["every_term", "models", "new_shops", "shops"]
