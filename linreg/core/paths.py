"""The directory of app.py, pages/, data/ and static/: in the installed package, or a checkout's root."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
APP_DIRECTORY = (
    _PACKAGE_DIRECTORY / "_home" if (_PACKAGE_DIRECTORY / "_home").is_dir() else _PACKAGE_DIRECTORY.parent
)
FONT_DIRECTORY = APP_DIRECTORY / "static"  # Streamlit serves it as app/static
