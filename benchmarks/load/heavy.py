"""Visitors who each upload the largest allowed file and search, beside a light one, on loopback.

Run it with `python -m benchmarks.load.heavy`.
"""

import argparse
import asyncio
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.load.large_files import FILE_BUILDERS
from benchmarks.load.simulated_user import SimulatedUser
from benchmarks.load.websocket_client import WebSocketClient, connect_client
from benchmarks.timing import print_table
from linreg.core.limits import MB
from linreg.ui.budget.memory import BUDGET_VARIABLE, DEFAULT_BUDGET_MB
from tests.browser.driver import run_server

SAMPLE_INTERVAL_SECONDS = 0.02
LIGHT_INTERVAL_SECONDS = 0.3
BASELINE_ACTION_COUNT = 40
SESSION_TTL_SECONDS = 5
TIMEOUT_SECONDS = 1800


class QueueingClient(WebSocketClient):
    """A client that has no timeout for a response, because a run can wait in the queue."""

    async def click_button(self, key):
        request = BackMsg(rerun_script={"page_script_hash": self.page_hashes[self.page]})
        request.rerun_script.widget_states.widgets.add(id=self._find_widget_id(key), trigger_value=True)
        self.elements = []
        status = await self._send_request(request, "script_finished")
        while status == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            status = await self._read_until("script_finished")

    async def _read_until(self, expected_kind):
        while True:
            with suppress(TimeoutError):
                return await super()._read_until(expected_kind)

    def has_text(self, text):
        return any(text in item.body for kind in ("markdown", "alert") for item in self.get_elements(kind))


@dataclass
class HeavyUser:
    file_name: str
    content: bytes
    outcome: str = "did not finish"
    seconds: float = np.nan
    has_queued: bool = False
    errors: list[str] = field(default_factory=list)

    async def run_search(self, client):
        """Upload the file, open the Model page and search. A refusal at any step ends the attempt."""
        await client.rerun_script()
        client.page = "Data"
        await client.rerun_script()
        await client.rerun_script({"data source": ["Upload"]})

        async def open_model_page():
            client.page = "Model"
            await client.rerun_script()

        steps = {
            "upload": lambda: client.upload_file("table file", self.file_name, self.content),
            "Model page": open_model_page,
            "search": lambda: client.click_button("start search"),
        }
        start = time.monotonic()
        for name, run_step in steps.items():
            await run_step()
            self.has_queued |= client.has_text("in the queue")
            self.seconds = time.monotonic() - start
            if client.has_text("Please try again"):
                self.outcome = f"refused at the {name}"
                return
            if client.has_text("Seconds to search"):
                self.outcome = "stopped by the search's time limit"
                return
            self.errors += [f"{self.file_name}, {name}: {error}" for error in client.get_errors()]
        if client.has_text("The search found"):
            self.outcome = "searched"
        else:
            self.errors.append(f"{self.file_name}: the search showed no outcome")


def measure_tree_bytes(process):
    """Return the resident size of `process` and its children."""
    total = process.memory_info().rss
    for child in process.children(recursive=True):
        # Until it calls exec, a child shares its parent's memory and command line.
        with suppress(psutil.Error):
            total += child.memory_info().rss if child.cmdline() != process.cmdline() else 0
    return total


@contextmanager
def sample_tree_bytes(process):
    """Yield a list, to which a thread appends the size of the tree of `process`."""
    samples, is_finished = [], threading.Event()

    def append_samples():
        while not is_finished.wait(SAMPLE_INTERVAL_SECONDS):
            samples.append(measure_tree_bytes(process))

    thread = threading.Thread(target=append_samples)
    thread.start()
    try:
        yield samples
    finally:
        is_finished.set()
        thread.join()


async def run_light_user(address, action_count, is_finished=lambda: False):
    user = SimulatedUser(0)
    async with connect_client(address) as client:
        async for _ in user.iterate_actions(client, action_count):
            if client.get_elements("button") and any(
                "queue" in b.label for b in client.get_elements("button")
            ):
                user.errors.append(f"The light visitor waited in the queue on {client.page}")
            if is_finished():
                break
            await asyncio.sleep(LIGHT_INTERVAL_SECONDS)
    return user


def format_latency(user):
    p50, p95, slowest = 1000 * np.percentile([seconds for _, seconds in user.reruns], [50, 95, 100])
    return f"p50 {p50:.0f} ms, p95 {p95:.0f} ms, slowest {slowest:.0f} ms, in {len(user.reruns)} reruns"


async def measure_load(address, process, heavy_users):
    """Return the rows of the result table, and the error messages."""
    await run_light_user(address, BASELINE_ACTION_COUNT)  # warms up imports and chart templates
    lone_user = await run_light_user(address, BASELINE_ACTION_COUNT)
    initial_bytes = measure_tree_bytes(process)
    with sample_tree_bytes(process) as samples:
        async with asyncio.timeout(TIMEOUT_SECONDS), AsyncExitStack() as connections:  # every tab stays open
            clients = [await connections.enter_async_context(connect_client(address)) for _ in heavy_users]
            searches = asyncio.gather(
                *(
                    user.run_search(QueueingClient(address, client.socket))
                    for user, client in zip(heavy_users, clients, strict=True)
                )
            )
            light_user = await run_light_user(address, sys.maxsize, searches.done)
            await searches
    await asyncio.sleep(2 * SESSION_TTL_SECONDS)
    outcomes = Counter(f"{user.outcome} ({user.file_name})" for user in heavy_users)
    seconds = [user.seconds for user in heavy_users]
    rows = [
        ("Heavy visitors", ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))),
        ("Those who saw the queue", sum(user.has_queued for user in heavy_users)),
        ("From upload to outcome", f"median {np.median(seconds):.0f} s, slowest {max(seconds):.0f} s"),
        ("Light visitor, alone", format_latency(lone_user)),
        ("Light visitor, beside them", format_latency(light_user)),
        ("Its predictions checked against NumPy", light_user.checked_prediction_count),
        ("Memory before", f"{initial_bytes / MB:.0f} MB"),
        ("Memory at its peak, with child processes", f"{max(samples) / MB:.0f} MB"),
        ("Memory after they have left", f"{measure_tree_bytes(process) / MB:.0f} MB"),
    ]
    return (
        rows,
        [error for user in (lone_user, light_user, *heavy_users) for error in user.errors],
        max(samples),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=10)
    parser.add_argument("--shapes", nargs="+", choices=FILE_BUILDERS, default=list(FILE_BUILDERS))
    parser.add_argument("--memory", type=int, default=DEFAULT_BUDGET_MB, help="the server's budget, in MB")
    options = parser.parse_args()
    if not 1 <= options.visitors <= 100:
        parser.error("--visitors must be 1 to 100.")

    # Visitors can send the same bytes, because the server shares nothing between them.
    files = [FILE_BUILDERS[shape](np.random.default_rng(0)) for shape in options.shapes]
    users = [HeavyUser(*file) for file in islice(cycle(files), options.visitors)]
    environment = {
        "LINREG_LOCAL": "0",
        BUDGET_VARIABLE: str(options.memory),
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(SESSION_TTL_SECONDS),
    }
    with tempfile.TemporaryFile("w+") as log:
        with run_server(log=log, **environment) as (address, process):
            rows, errors, peak_bytes = asyncio.run(measure_load(address, psutil.Process(process.pid), users))
        log.seek(0)
        if 'File "' in (logged := log.read()):
            errors.append(f"The server logged a traceback:\n{logged}")
    if peak_bytes > options.memory * MB:
        errors.append(f"The peak exceeded the budget of {options.memory} MB")
    print_table(("Work", "Measured"), [*rows, ("Errors and wrong figures", len(errors))])
    for error, occurrence_count in Counter(errors).most_common(20):
        print(f"{occurrence_count} × {error}", file=sys.stderr)
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())
