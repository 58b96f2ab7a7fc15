"""Threads share a few instances, which are copies of the first."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import isotok
from helpers.processes import run_python
from isotok._runtime import lending
from isotok._runtime.pool import Pool

HELLO = [15496, 995]


@pytest.fixture
def made(monkeypatch):
    """The name of each method that made an instance."""
    names = []

    def watch(name):
        method = getattr(Pool, name)
        monkeypatch.setattr(Pool, name, lambda *args: names.append(name) or method(*args))

    watch("grow")
    watch("_copy")
    return names


def on_cpus(count, monkeypatch):
    monkeypatch.setattr(lending, "usable_cpus", lambda: count)
    return isotok.load("gpt2")


@pytest.mark.parametrize("cpus", [1, 3])
def test_many_threads_get_a_copy_for_each_cpu_at_most(cpus, made, monkeypatch):
    monkeypatch.setattr(lending, "_PATIENCE_SECONDS", 600)
    tok = on_cpus(cpus, monkeypatch)
    with ThreadPoolExecutor(32) as threads:
        counts = threads.map(lambda size: tok.count(" word" * size), range(20_000, 20_300))
        assert list(counts) == list(range(20_000, 20_300))
    tok.encode_batch([" word" * 100_000] * 8, threads=8)
    assert made == ["grow", *["_copy"] * (cpus - 1)]
    assert len(tok._pool.idle) == cpus


def test_a_long_call_leaves_a_copy_only_if_there_are_other_threads(made, monkeypatch):
    tok, text = on_cpus(2, monkeypatch), " word" * 300_000
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    assert (tok.count(text), made) == (300_000, ["grow"])
    monkeypatch.setattr(threading, "active_count", lambda: 2)
    assert (tok.count(text), made) == (300_000, ["grow", "_copy"])


def test_those_who_wait_go_on_when_the_only_instance_breaks(made, monkeypatch):
    tok = on_cpus(1, monkeypatch)
    instance = tok._pool.take()
    with ThreadPoolExecutor(8) as threads:
        results = threads.map(tok.encode, ["Hello world"] * 8)
        tok._pool.give_back(instance, KeyboardInterrupt())
        assert list(results) == [HELLO] * 8
    assert made == ["grow", "grow"]


def test_an_instance_that_never_comes_back_stops_nobody(monkeypatch):
    monkeypatch.setattr(lending, "_PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(lending, "_SURPLUS_SECONDS", 0.05)
    tok = on_cpus(1, monkeypatch)
    assert tok._pool.run(lambda _: tok.encode("Hello world")) == HELLO


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_a_wait_and_loses_no_instance(made, monkeypatch):
    tok = on_cpus(1, monkeypatch)
    instance = tok._pool.take()
    # A process that a shell started in the background ignores SIGINT.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        tok.encode("a")
    signal.signal(signal.SIGINT, earlier)
    tok._pool.give_back(instance)
    assert (tok.encode("Hello world"), made) == (HELLO, ["grow"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_child_does_not_wait_for_its_parents_threads():
    printed = run_python("""
        import os, signal, threading, time, isotok
        from isotok._runtime import lending
        lending.usable_cpus = lambda: 1
        lending._PATIENCE_SECONDS = 600
        tok = isotok.load("gpt2")
        instance = tok._pool.take()
        threading.Thread(target=tok.encode, args=["a"]).start()
        while not tok._pool._line:
            time.sleep(0.01)
        if not (child := os.fork()):
            signal.alarm(60)
            os._exit([tok.encode("Hello world") for _ in range(3)] != [[15496, 995]] * 3)
        tok._pool.give_back(instance)
        print(os.waitpid(child, 0)[1])
    """)
    assert printed == "0\n"
