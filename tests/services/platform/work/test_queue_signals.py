import signal
import threading

import pytest

from services.platform.work import queue


@pytest.fixture
def _signal_handlers():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.mark.usefixtures("_signal_handlers")
def test_a_signal_between_two_rq_workers_is_a_clean_stop(redis_url, monkeypatch):
    stopping = threading.Event()
    # RQ's worker exits as it does after an error, and the signal comes in the pause before the next one.
    monkeypatch.setattr(queue._Worker, "dequeue_job_and_maintain_ttl", lambda *_: None)
    monkeypatch.setattr(stopping, "wait", lambda _: signal.raise_signal(signal.SIGTERM))
    queue.Jobs(redis_url, "jobs", stopping).work(print)
    assert stopping.is_set()
