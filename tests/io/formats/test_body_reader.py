"""The read-ahead of a text file that is parsed on several threads."""

import threading

import pytest

from linreg.io.cell_source import BlockRequest, InputFile
from linreg.io.formats.csv import body_reader
from linreg.io.streaming import threads

ROW_COUNT = 10_000
DATA = b"1,2\n" * ROW_COUNT


@pytest.fixture
def blocks(small_chunks):
    reader = body_reader.BodyReader(InputFile("table.csv", DATA, len(DATA)), "utf-8", ",", 2, 0, 1, False)
    return reader.iterate_blocks(BlockRequest())


def test_blocks_arrive_in_order(blocks):
    assert [number for block in blocks for number in block.row_numbers] == list(range(1, ROW_COUNT + 1))


def test_read_ahead_is_bounded(blocks, monkeypatch):
    chunks, iterate_chunks = [], body_reader.BodyReader._iterate_chunks
    monkeypatch.setattr(
        body_reader.BodyReader,
        "_iterate_chunks",
        lambda reader: (chunks.append(chunk) or chunk for chunk in iterate_chunks(reader)),
    )
    for consumed_count, _ in enumerate(blocks, 1):
        assert consumed_count <= len(chunks) <= consumed_count + threads._MAX_THREADS + 1
    assert len(chunks) > 50


def test_an_abandoned_pass_does_not_wait_for_its_threads_and_they_exit(blocks, monkeypatch):
    release, timed_out = threading.Event(), threading.Event()
    parse_chunk, existing_threads = body_reader._parse_chunk, set(threading.enumerate())

    def parse_after_release(parser, chunk):
        if chunk.progress > 0.02 and not release.wait(timeout=10):  # all but the first 701 bytes
            timed_out.set()
        return parse_chunk(parser, chunk)

    monkeypatch.setattr(body_reader, "_parse_chunk", parse_after_release)
    next(blocks)
    workers = set(threading.enumerate()) - existing_threads
    blocks.close()
    release.set()
    for worker in workers:
        worker.join(timeout=10)
    assert workers
    assert not timed_out.is_set()
    assert not any(worker.is_alive() for worker in workers)
