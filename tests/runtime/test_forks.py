"""A child that is forked while another thread is held at a place that takes a lock."""

import importlib.util
import re
import sys
import textwrap

import pytest

from helpers.paths import ROOT
from helpers.processes import run_python

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")

HELPERS = """
import os, signal, sys, threading, time, isotok

def fork_during(work, function, child=None, seconds=30):
    '''Prints the status of a child that is forked while `work` is inside `function`.

    The thread stays there until the child has ended, or for `seconds` if the fork waits for it.
    '''
    is_inside, may_go = threading.Event(), threading.Event()

    def hold(frame, event, _argument):
        if event == "call" and function(frame):
            sys.setprofile(None)
            is_inside.set()
            may_go.wait(seconds)

    thread = threading.Thread(target=lambda: (sys.setprofile(hold), work()))
    thread.start()
    assert is_inside.wait(60), "the thread never got there"
    if not (pid := os.fork()):
        signal.alarm(20)
        os._exit(0 if (child or work)() else 1)
    print(os.waitpid(pid, 0)[1])
    may_go.set()
    thread.join()

def named(name):
    return lambda frame: frame.f_code.co_name == name
"""


def statuses(script, *arguments):
    return run_python(HELPERS + textwrap.dedent(script), *arguments).split()


def test_a_table_that_a_drop_in_makes_on_first_use():
    assert statuses("""
        from isotok.compat._clip_base import Tables
        tables = Tables()
        tables._tokenizer = isotok.load(b"#version: 0.2\\na b\\n")
        fork_during(lambda: tables.encoder["ab"] == 256, named("encoder"))
    """) == ["0"]


@pytest.mark.slow
def test_the_transformers_drop_in(gpt2, tmp_path):
    if not importlib.util.find_spec("transformers"):
        pytest.skip("needs transformers")
    gpt2.save(tmp_path)
    script = """
        from isotok.compat.transformers import AutoTokenizer
        tok = AutoTokenizer.from_pretrained(sys.argv[1])
        fork_during(lambda: tok("Hello world").word_ids() == [0, 1], named("columns"))
        fork_during(lambda: tok("Hello world").tokens() == ["Hello", "Ġworld"], named("spellings"))
    """
    assert statuses(script, tmp_path) == ["0", "0"]


def test_no_module_uses_the_cached_property_that_has_a_lock():
    pattern = re.compile(r"functools(\.| import .*)cached_property")
    paths = (ROOT / "python/isotok").rglob("*.py")
    assert [path.name for path in paths if pattern.search(path.read_text("utf-8"))] == ["forks.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "work"),
    [
        ("numpy", "tok.encode_batch(['Hello']).tolist() == [[15496]]"),
        ("isotok._corpus.shards.corpus", "callable(isotok.open_corpus)"),
    ],
)
def test_an_import_on_first_use(module, work):
    assert statuses(f"""
        tok = isotok.load("gpt2")
        is_importing = lambda frame: frame.f_globals["__name__"] == {module!r}
        fork_during(lambda: {work}, is_importing, seconds=0.3)
    """) == ["0"]


@pytest.mark.slow
def test_an_import_that_logs_does_not_stall_the_fork(tmp_path):
    """`logging` holds its lock from its own hook until the fork is over."""
    (tmp_path / "logs.py").write_text("import logging\nlogging.getLogger('logs')\ntext = 'ab'")
    script = """
        import logging
        sys.path.append(sys.argv[1])
        def texts():
            import logs
            yield logs.text
        is_importing = lambda frame: frame.f_globals["__name__"] == "logs"
        fork_during(lambda: isotok.train(texts(), vocab_size=257), is_importing, seconds=0.3)
    """
    assert statuses(script, tmp_path) == ["0"]


@pytest.mark.slow
@pytest.mark.parametrize("function", ["Store.__init__", "Instance.__init__", "Store.close"])
def test_a_fork_waits_while_wasmtime_changes_its_tables(function):
    """No test can stop a thread inside wasmtime, so the child tells whether the call had ended."""
    assert statuses(f"""
        import wasmtime
        frames = []
        def is_there(frame):
            return frame.f_code is wasmtime.{function}.__code__ and not frames.append(frame)
        isotok.load("gpt2")
        # A frame is at its last instruction once it has returned, and is held at its first.
        has_ended = lambda: frames[0].f_lasti > 10
        fork_during(lambda: isotok.load("gpt2"), is_there, has_ended, seconds=0.3)
    """) == ["0"]


@pytest.mark.slow
def test_a_child_does_not_keep_a_corpus_locked(tmp_path):
    (tmp_path / "a.txt").write_text("Hello")
    script = """
        tok, (from_child, to_parent) = isotok.load("gpt2"), os.pipe()
        children = []
        def fork(done, _total):
            if not children:
                children.append(os.fork())
                if not children[0]:
                    os.write(to_parent, b"started")
                    time.sleep(60)
                    os._exit(0)
                os.read(from_child, 7)
        try:
            for _ in range(2):
                made = isotok.tokenize_corpus(tok, sys.argv[1], sys.argv[2], progress=fork)
                print(made[0][0])
        finally:
            os.kill(children[0], signal.SIGKILL)
    """
    assert statuses(script, tmp_path / "a.txt", tmp_path / "out") == ["15496"] * 2
