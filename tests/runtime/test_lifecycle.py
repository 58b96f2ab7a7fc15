"""One tokenizer across threads, processes and pickles, and what is left when it is dropped."""

import copy
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import wasmtime

import isotok
from helpers.processes import run_python
from isotok._runtime import fastcall, lending

TEXTS = [f"Caption {n}: a café's {'very ' * (n % 50)}small cat 🐈" for n in range(400)]


def test_threads_share_one_tokenizer(tok, plain):
    expected = [plain.encode(text) for text in TEXTS]

    def work(_):
        return [tok.encode(text) for text in TEXTS], tok.encode_batch(TEXTS).tolist()

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(16))) == [(expected, expected)] * 16


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_threaded_batch_keeps_its_order(gpt2, tiktoken, threads):
    texts = [text * 40 for text in TEXTS]
    assert gpt2.encode_batch(texts, threads=threads).tolist() == tiktoken.encode_batch(texts)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_clone_gives_the_same_ids(tok, plain, clone):
    assert clone(tok).encode(TEXTS[7]) == plain.encode(TEXTS[7])


def test_use_does_not_change_the_pickle():
    tok = isotok.load("gpt2")
    before = pickle.dumps(tok)
    tok.encode_batch(TEXTS)
    assert pickle.dumps(tok) == before


def test_errors_pickle(gpt2):
    with pytest.raises(isotok.InputError) as caught:
        gpt2.decode([99999])
    clone = pickle.loads(pickle.dumps(caught.value))
    assert (type(clone), str(clone)) == (isotok.InputError, str(caught.value))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_takes_a_used_tokenizer(tok, plain, method):
    tok.encode_batch(TEXTS)
    with multiprocessing.get_context(method).Pool(2) as children:
        ids = children.map_async(tok.encode, TEXTS[:8], 4).get(timeout=120)
    assert ids == [plain.encode(text) for text in TEXTS[:8]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fork_while_other_threads_encode():
    printed = run_python("""
        import os, signal, threading, isotok
        tok, stop = isotok.load("gpt2"), threading.Event()
        def busy():
            while not stop.is_set():
                tok.encode("many words " * 20000)
        tok.encode_batch(["many words " * 100000] * 8, threads=4)
        threads = [threading.Thread(target=busy) for _ in range(2)]
        [thread.start() for thread in threads]
        for _ in range(10):
            if not (child := os.fork()):
                signal.alarm(60)
                os._exit(tok.encode("Hello world") != [15496, 995])
            print(os.waitpid(child, 0)[1])
        stop.set()
    """)
    assert printed.split() == ["0"] * 10


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_dropping_a_tokenizer_frees_its_memory():
    printed = run_python("""
        import gc, isotok
        gc.disable()
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * 4096
        isotok.load("gpt2").encode("warm")
        before = resident()
        kept = isotok.load("gpt2")
        one = resident() - before
        del kept
        for _ in range(40):
            isotok.load("gpt2").encode("some text")
        print(one, resident() - before)
    """)
    one, left = map(int, printed.split())
    assert left < one


def test_the_installed_wasmtime_needs_no_fallback(monkeypatch):
    """The public call gives the same ids in 30 times the time, so no other test would notice."""

    def fail(*_):
        pytest.fail("this wasmtime lacks a private attribute that fastcall.bind uses; adapt that")

    bound, bind = [], fastcall.bind
    monkeypatch.setattr(fastcall, "bind", lambda *a: bound.append(a) or bind(*a))
    monkeypatch.setattr(fastcall, "public_call", fail)
    assert isotok.load("gpt2").encode("Hello world") == [15496, 995]
    assert bound


def test_the_public_call_stands_in_for_the_private_one(monkeypatch):
    isotok.load("gpt2")
    monkeypatch.delattr(wasmtime._ffi, "dll")
    calls, public_call = [], fastcall.public_call
    monkeypatch.setattr(fastcall, "public_call", lambda *a: calls.append(a) or public_call(*a))
    assert isotok.load("gpt2").encode("Hello world") == [15496, 995]
    assert calls


@pytest.mark.slow
def test_damaged_machine_code_in_the_cache_is_not_run(tmp_path):
    script = "import isotok; print(isotok.load('gpt2').encode('Hello'))"
    assert run_python(script, XDG_CACHE_HOME=str(tmp_path)) == "[15496]\n"
    [cached] = (tmp_path / "isotok").iterdir()
    code = cached.read_bytes()
    cached.write_bytes(code[:5000] + bytes(400_000) + code[405_000:])
    assert run_python(script, XDG_CACHE_HOME=str(tmp_path)) == "[15496]\n"
    assert cached.read_bytes() == code


@pytest.mark.slow
def test_machine_code_that_goes_unused_leaves_the_cache(tmp_path):
    folder, now = tmp_path / "isotok", time.time()
    folder.mkdir()
    days_unused = {f"{days:032}.cwasm": days for days in [1, 2, 31]} | {"notes.cwasm": 99}
    for name, days in days_unused.items():
        (folder / name).touch()
        os.utime(folder / name, (now - days * 86400,) * 2)
    run_python("import isotok; isotok.load('gpt2')", XDG_CACHE_HOME=str(tmp_path))
    assert [days for name, days in days_unused.items() if (folder / name).exists()] == [1, 2, 99]


def test_a_tokenizer_that_outlives_wasmtime_prints_nothing():
    pytest.importorskip("torch")
    script = "import torch, isotok; torch.keep = isotok.load('gpt2')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0
    assert "Exception ignored" not in result.stderr


def test_threads_get_copies_that_keep_the_limits_and_the_ids(monkeypatch):
    monkeypatch.setattr(lending, "usable_cpus", lambda: 3)
    tok = isotok.load("gpt2", limits=isotok.Limits(text_size=1 << 20))
    texts = [f"{number} words " * 50_000 for number in range(8)]
    expected = tok.encode_batch(texts, threads=1).tolist()
    monkeypatch.setattr(tok._pool, "grow", lambda: pytest.fail("it was loaded again"))
    assert tok.encode_batch(texts, threads=3).tolist() == expected
    assert len(tok._pool.idle) == 3
    for _ in range(3):
        assert tok.encode("Hello world") == [15496, 995]
        with pytest.raises(isotok.LimitError):
            tok.encode("a" * (1 << 21))
        tok._pool.idle.pop()
