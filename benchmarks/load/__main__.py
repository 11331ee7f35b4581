"""Load test of one shared-mode server, on loopback: `python -m benchmarks.load`."""

import argparse
import asyncio
import sys
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import suppress

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.load.simulated_user import ROW_COUNT, SimulatedUser
from benchmarks.load.websocket_client import connect_client
from benchmarks.timing import RATIO_HEADER, print_table
from tests.browser.driver import PROJECT_DIRECTORY, run_server

ACTION_INTERVAL_SECONDS = 2.5  # between one user's actions
RAMP_UP_SECONDS = 10  # over which the users connect
BASELINE_USER_COUNT = 4  # run in sequence; one session has too few reruns for a 95th percentile
# With no pause, TCP's delayed acknowledgements extend a baseline rerun past 40 ms and lower the ratio.
BASELINE_INTERVAL_SECONDS = 0.3
MAX_USERS, MAX_SECONDS = 100, 600


async def run_session(address, user, action_count, interval=0.0, delay=0.0):
    """Run `user` on a fixed schedule, so that slow responses do not reduce the load."""
    await asyncio.sleep(delay)
    try:
        async with (
            asyncio.timeout(120 + 2 * ACTION_INTERVAL_SECONDS * action_count),
            connect_client(address) as client,
        ):
            next_action_time = time.monotonic()
            async for _ in user.iterate_actions(client, action_count):
                next_action_time += interval
                await asyncio.sleep(next_action_time - time.monotonic())
    except Exception as error:
        user.errors.append(f"The session ended early: {error!r}")
    return user


def measure_megabytes(process):
    total = process.memory_info().rss
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total / 1e6


async def measure_peak_megabytes(task, process):
    peak_megabytes = 0
    while not task.done():
        peak_megabytes = max(peak_megabytes, measure_megabytes(process))
        await asyncio.wait([task], timeout=0.1)
    return peak_megabytes


def read_session_ttl():
    config = tomllib.loads((PROJECT_DIRECTORY / ".streamlit" / "config.toml").read_text())
    return config["server"]["disconnectedSessionTTL"]


def format_latency_ratio(concurrent_users, baseline_users, percentile):
    concurrent_ms, baseline_ms = (
        1000
        * np.percentile([seconds for user in group for _, seconds in user.reruns] or [np.nan], percentile)
        for group in (concurrent_users, baseline_users)
    )
    ratio = concurrent_ms / baseline_ms
    return f"{ratio:.2f}× a lone visitor's ({concurrent_ms:.0f} ms against {baseline_ms:.0f} ms)"


async def measure_load(address, process, user_count, seconds):
    """Return the rows of the result table, and the error messages."""
    action_count = round(seconds / ACTION_INTERVAL_SECONDS)
    # Warm up imports and chart templates, which would otherwise slow the baseline and lower the ratio.
    warm_up_user = await run_session(address, SimulatedUser(MAX_USERS), action_count=60)
    initial_megabytes = measure_megabytes(process)
    baseline_users = [
        await run_session(address, SimulatedUser(seed), action_count, BASELINE_INTERVAL_SECONDS)
        for seed in range(min(user_count, BASELINE_USER_COUNT))
    ]

    concurrent_users = [SimulatedUser(seed) for seed in range(user_count)]
    delays = np.random.default_rng(0).uniform(0, RAMP_UP_SECONDS, user_count)
    start, start_cpu_seconds = time.monotonic(), sum(process.cpu_times()[:2])
    sessions = (
        run_session(address, user, action_count, ACTION_INTERVAL_SECONDS, delay)
        for user, delay in zip(concurrent_users, delays, strict=True)
    )
    peak_megabytes = await measure_peak_megabytes(asyncio.gather(*sessions), process)
    cores = (sum(process.cpu_times()[:2]) - start_cpu_seconds) / (time.monotonic() - start)
    await asyncio.sleep(1.5 * read_session_ttl())  # the server removes expired sessions periodically
    final_megabytes = measure_megabytes(process)

    errors = [error for user in [warm_up_user, *baseline_users, *concurrent_users] for error in user.errors]
    uploads = [user.upload_seconds for user in concurrent_users]
    return [
        (
            f"Reruns by {user_count} visitors, arriving and then acting for {seconds} s",
            f"{sum(len(user.reruns) for user in concurrent_users):,}",
        ),
        (
            "Predictions checked against NumPy",
            f"{sum(user.checked_prediction_count for user in concurrent_users):,}",
        ),
        ("Rerun, p50", format_latency_ratio(concurrent_users, baseline_users, 50)),
        ("Rerun, p95", format_latency_ratio(concurrent_users, baseline_users, 95)),
        (
            f"Upload of {ROW_COUNT:,} rows",
            f"median {np.median(uploads):.2f} s, slowest {max(uploads):.2f} s",
        ),
        ("Server's processor use", f"{cores:.2f} cores"),
        ("Memory after one visitor", f"{initial_megabytes:.0f} MB"),
        ("Memory at its peak", f"{peak_megabytes:.0f} MB"),
        ("Memory once their sessions have expired", f"{final_megabytes:.0f} MB"),
    ], errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=60)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    if not (1 <= options.visitors <= MAX_USERS and ACTION_INTERVAL_SECONDS <= options.seconds <= MAX_SECONDS):
        parser.error(f"--visitors must be 1 to {MAX_USERS}, and --seconds 3 to {MAX_SECONDS}.")

    with tempfile.TemporaryFile("w+") as log, threadpool_limits(1):
        with run_server(log=log, LINREG_LOCAL="0") as (address, process):
            task = measure_load(address, psutil.Process(process.pid), options.visitors, options.seconds)
            rows, errors = asyncio.run(task)
        log.seek(0)
        if 'File "' in (logged := log.read()):
            errors.append(f"The server logged a traceback:\n{logged}")

    print_table(RATIO_HEADER, [*rows, ("Errors and wrong figures", len(errors))])
    for error, occurrence_count in Counter(errors).most_common(20):
        print(f"{occurrence_count} × {error}", file=sys.stderr)
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())
