from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

import linreg as lr


def test_concurrent_fits_match_sequential_fits_and_restore_the_blas_thread_count():
    tables = [lr.mock(150_000, noise=1, seed=seed) for seed in range(4)]
    sequential_results = [lr.fit(table, "y").coefficients() for table in tables]
    initial_thread_info = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        concurrent_results = list(pool.map(lambda table: lr.fit(table, "y").coefficients(), tables * 3))
    assert all(
        actual.equals(expected)
        for actual, expected in zip(concurrent_results, sequential_results * 3, strict=True)
    )
    assert threadpool_info() == initial_thread_info
