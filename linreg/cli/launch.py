"""Starts the app in local mode, listening on the loopback interface only."""

import os
import socket
from contextlib import suppress

lazy from streamlit.web.cli import main as streamlit_command

from linreg.cli.terminal import print_text
from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.paths import APP_DIRECTORY

_LOOPBACK_ADDRESS = "127.0.0.1"
_DEFAULT_PORTS = range(8501, 8601)


def launch_app(port: int | None, no_browser: bool) -> None:
    """Serve the app on `port`, or else on the first free default port. `no_browser` opens no browser."""
    port = _find_free_port(port)
    # The table uploaders enforce FILE_BYTES themselves.
    max_upload_bytes = max(limits.FILE_BYTES.local, limits.SAVED_BYTES.local)
    flags = [
        f"--server.address={_LOOPBACK_ADDRESS}",
        f"--server.port={port}",
        f"--server.allowedHosts={_LOOPBACK_ADDRESS}",
        "--server.allowedHosts=localhost",
        f"--server.headless={no_browser}",
        f"--server.maxUploadSize={max_upload_bytes // limits.MB}",
        "--server.showEmailPrompt=false",
        "--server.fileWatcherType=none",
        "--browser.gatherUsageStats=false",
        "--logger.hideWelcomeMessage=true",  # it is addressed to Streamlit developers
    ]
    os.environ["LINREG_LOCAL"] = "1"
    print_text(
        Message(
            "linreg is starting at {url}, for this computer only. Press Ctrl+C to stop it.",
            url=f"http://{_LOOPBACK_ADDRESS}:{port}",
        )
    )
    # Run in this process, so that linreg, NumPy and pandas are not imported again.
    streamlit_command.main(["run", str(APP_DIRECTORY / "app.py"), *flags], standalone_mode=False)


def _find_free_port(requested_port: int | None) -> int:
    for port in [requested_port] if requested_port else _DEFAULT_PORTS:
        with suppress(OSError), socket.create_server((_LOOPBACK_ADDRESS, port)):
            return port
    raise LinregError(
        Message(
            "Port {port} is in use by another program, or you may not use it. Choose another with --port.",
            port=requested_port or _DEFAULT_PORTS[0],
        )
    )
