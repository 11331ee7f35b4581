"""`linreg` with no command starts the app."""

import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from streamlit.web import cli as streamlit

from linreg.core.paths import APP_DIRECTORY


def test_the_app_starts_in_local_mode_with_private_settings(cli, monkeypatch):
    launches = []
    monkeypatch.setenv("LINREG_LOCAL", "")
    monkeypatch.setattr(
        streamlit, "_main_run", lambda script, _, flag_options: launches.append((script, flag_options))
    )
    output = cli().stdout
    ((script, flags),) = launches
    assert (script, os.environ["LINREG_LOCAL"]) == (str(APP_DIRECTORY / "app.py"), "1")
    assert f"http://127.0.0.1:{flags['server_port']}" in output
    assert set(flags["server_allowedHosts"]) == {"127.0.0.1", "localhost"}
    assert flags["server_maxUploadSize"] == 2048  # the limit of a project file
    assert (
        flags["browser_gatherUsageStats"]
        is flags["server_showEmailPrompt"]
        is flags["server_headless"]
        is False
    )


def test_a_busy_port_is_rejected(cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert f"Port {port} is in use" in cli("--port", port, "--no-browser", status=2).stderr


def test_the_server_listens_on_loopback_only_from_any_directory(working_directory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "linreg", "--port", str(port), "--no-browser"]
    with psutil.Popen(
        command, env=os.environ | {"PYTHONPATH": str(APP_DIRECTORY)}, stdout=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                assert server.poll() is None
                # This is Streamlit's socket: the launcher closes its probe of the port immediately.
                if addresses := [
                    connection.laddr
                    for connection in server.net_connections()
                    if connection.status == "LISTEN"
                ]:
                    break
                time.sleep(0.1)
            else:
                pytest.fail("the app did not start")
        finally:
            server.kill()
    assert addresses == [("127.0.0.1", port)]
