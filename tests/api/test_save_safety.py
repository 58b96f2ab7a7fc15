"""A save that is interrupted, killed or raced at any step leaves one whole tokenizer.

"a" is 64, "b" 65, and the one merge 256.
"""

import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import isotok
from helpers.paths import ROOT
from helpers.processes import run_python
from helpers.runtimes import node, program
from isotok._corpus.training.folder import check_folder, write_folder
from isotok._files import offers, scratch, writing

# Not written by isotok, so no checksum can expose a mix. Each part of it loads too.
OLD_FILES = {
    "merges.txt": "a b",
    "tokenizer_config.json": '{"eos_token": "a"}',
    "added_tokens.json": '{"<x>": 258}',
    "additional_chat_templates/rag.jinja": "old",
    "model.safetensors": "weights",
}
NEW_FILES = {
    "merges.txt": "b a",
    "tokenizer_config.json": '{"eos_token": "b"}',
    "additional_chat_templates/tools.jinja": "new",
}
OLD, NEW = [[256, 64, 258], 64], [[64, 256, 27, 87, 29], 65]
SAVING = ROOT / "tests/api/saving.js"
RECOVERY = (
    r"did not finish; save there again, or get the (\w+) tokenizer by moving the files in (.*) into"
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def tree(folder):
    paths = folder.rglob("*")
    return {str(it.relative_to(folder)): it.is_file() and it.read_bytes() for it in paths}


def seen(folder):
    tok = isotok.load(folder)
    return [tok.encode("aba<x>"), tok.eos_id]


def in_node(*arguments):
    node(ROOT / "js/prepack.js")
    return json.loads(node(SAVING, *arguments))


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "source", NEW_FILES)


@pytest.fixture
def new(source):
    return isotok.load(source)


@pytest.fixture
def old(tmp_path):
    return write(tmp_path / "old", OLD_FILES)


@pytest.fixture
def done(new, old, tmp_path):
    """What the old folder holds after a save that nothing disturbs."""
    new.save(shutil.copytree(old, tmp_path / "done"))
    assert (seen(old), seen(tmp_path / "done")) == (OLD, NEW)
    return tree(tmp_path / "done")


@contextlib.contextmanager
def at_line(number, action):
    """Does `action` before the line with this number among those that run. Yields if it came."""
    files, lines, came = {writing.__file__, scratch.__file__}, itertools.count(), []

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            came.append(True)
            action()
        return trace if frame.f_code.co_filename in files else None

    sys.settrace(trace)
    try:
        yield came
    finally:
        sys.settrace(None)


def interrupt():
    raise KeyboardInterrupt


def fill_disk():
    raise OSError(28, "No space left on device")


@contextlib.contextmanager
def around_calls(actions, calls=("mkdir", "rename", "unlink", "rmdir")):
    """`actions` are by step. Step 2n is just before the nth call on a path, and 2n + 1 after."""
    steps, came = itertools.count(), []

    def step():
        if action := actions.get(next(steps)):
            came.append(True)
            action()

    def wrapped(function):
        def call(*arguments, **options):
            step()
            result = function(*arguments, **options)
            step()
            return result

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in calls:
            patch.setattr(Path, name, wrapped(getattr(Path, name)))
        yield came


def copies(old):
    """A fresh copy of the folder for each step."""
    for step in itertools.count():
        folder = shutil.copytree(old, old.with_name("copy"))
        yield step, folder
        shutil.rmtree(folder)


@pytest.mark.slow
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_ctrl_c_at_any_line(new, old, done):
    outcomes = []
    for step, folder in copies(old):
        with at_line(step, interrupt) as came, contextlib.suppress(KeyboardInterrupt):
            new.save(folder)
        # Ctrl-C may come as the clean-up of a finished save begins.
        visible = {name: it for name, it in tree(folder).items() if not name.startswith(".")}
        outcomes.append([tree(old), done].index(visible))
        assert seen(folder) == [OLD, NEW][outcomes[-1]]
        if not came:
            break
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


@pytest.mark.slow
def test_a_second_ctrl_c_at_any_step_of_the_rollback(old):
    files, aside = {"merges.txt": b"b a", "vocab.json": b"{}"}, lambda: ["added_tokens.json"]
    writing.write_all(shutil.copytree(old, old.with_name("done")), files, aside)
    wholes, rollbacks = [tree(old), tree(old.with_name("done"))], 0
    for first in itertools.count():
        for later, folder in copies(old):
            actions = {first: interrupt, first + 1 + later: interrupt}
            with around_calls(actions) as came, contextlib.suppress(KeyboardInterrupt):
                writing.write_all(folder, files, aside)
            assert tree(folder) in wholes
            rollbacks += len(came) == 2
            if len(came) < 2:
                shutil.rmtree(folder)
                break
        if not came:
            break
    assert rollbacks > first


def test_ctrl_c_leaves_no_new_folder(new, tmp_path):
    with around_calls({14: interrupt}), pytest.raises(KeyboardInterrupt):
        new.save(tmp_path / "made/too")
    assert not (tmp_path / "made").exists()


@pytest.mark.slow
def test_an_error_at_any_step_changes_nothing(new, source, old, done, tmp_path):
    results = []
    for step, folder in copies(old):
        with around_calls({2 * step: fill_disk}) as came, contextlib.suppress(OSError):
            new.save(folder)
        results.append(tree(folder))
        if not came:
            break
    failed = in_node(source, old, "fail", tmp_path / "node")
    results += [tree(tmp_path / f"node/{step}") for step in range(len(failed))]
    assert results.count(tree(old)) > 40 and failed[0] and not failed[-1]
    # The others failed only to remove their scratch folder.
    for result in filter(tree(old).__ne__, results):
        assert {name: it for name, it in result.items() if not name.startswith(".")} == done


COPY_EACH_STEP = """
    import itertools, shutil, sys, isotok
    source, folder, out = sys.argv[1:]
    tok, steps, busy = isotok.load(source), itertools.count(), []

    def copy(event, _):
        if event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir") and not busy:
            busy.append(True)
            shutil.copytree(folder, f"{out}/{next(steps)}")
            busy.clear()

    sys.addaudithook(copy)
    tok.save(folder)
    busy.append(True)
"""


def killed_at_each_step(host, source, folder, out):
    """A copy of the folder before each step is what a kill there leaves. Equal ones are removed."""
    folder = shutil.copytree(folder, f"{out}-saved")
    if host == "python":
        run_python(COPY_EACH_STEP, source, folder, out)
    else:
        in_node(source, folder, "copy", out)
    kept = []
    for path in sorted(out.iterdir(), key=lambda path: int(path.name)):
        if kept and tree(path) == tree(kept[-1]):
            shutil.rmtree(path)
        else:
            kept.append(path)
    return kept


def seen_or_error(folder):
    try:
        return seen(folder)
    except isotok.VocabularyError as error:
        return str(error)


def check_killed(folder):
    """Returns what `load` gives, after a trial of the cure that its error names."""
    found = seen_or_error(folder)
    if found != NEW:
        assert {text.encode() for text in OLD_FILES.values()} <= set(tree(folder).values())
    if found not in (OLD, NEW):
        copy = shutil.copytree(folder, folder.parent.with_name("by hand"))
        which, pending = re.search(RECOVERY, seen_or_error(copy)).groups()
        shutil.copytree(pending, copy, dirs_exist_ok=True)
        shutil.rmtree(pending)
        assert seen(copy) == {"earlier": OLD, "new": NEW}[which]
        shutil.rmtree(copy)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("later", ["python", "node"])
@pytest.mark.parametrize("killed", ["python", "node"])
def test_a_kill_at_any_step_and_a_later_save(killed, later, new, source, old, done, tmp_path):
    folders = killed_at_each_step(killed, source, old, tmp_path / "killed")
    found = {folder.name: check_killed(folder) for folder in folders}
    assert all(it in str(found) for it in [str(OLD), str(NEW), "the earlier", "the new"])
    if later == "node":
        assert in_node(source, tmp_path / "killed", "recover") == found
    else:
        for folder in folders:
            new.save(folder)
    for folder in folders:
        # A save that is killed as it notes which files it replaces keeps them too.
        assert done.items() <= tree(folder).items()
        assert all(name.endswith(".old") for name in tree(folder).keys() - done.keys())


@pytest.mark.slow
@pytest.mark.parametrize("host", ["python", "node"])
def test_a_second_kill_at_any_step_of_the_recovery(host, new, source, old, done, tmp_path):
    folders = killed_at_each_step(host, source, old, tmp_path / "killed")
    last_undone = [it for it in folders if "the earlier" in str(seen_or_error(it))][-1]
    first_finished = next(it for it in folders if "the new" in str(seen_or_error(it)))
    for number, folder in enumerate([last_undone, first_finished]):
        for again in killed_at_each_step(host, source, folder, tmp_path / f"again-{number}"):
            found = seen_or_error(again)
            assert found in (OLD, NEW) or re.search(RECOVERY, found)
            new.save(again)
            assert done.items() <= tree(again).items()


@pytest.mark.slow
def test_a_real_kill(new, source, old, done):
    node(ROOT / "js/prepack.js")
    result = subprocess.run([program("node"), SAVING, source, old, "kill", "24"])
    assert result.returncode == -signal.SIGKILL
    with pytest.raises(isotok.VocabularyError, match=RECOVERY):
        isotok.load(old)
    new.save(old)
    assert tree(old) == done


def test_a_save_from_another_machine_is_waited_for_and_then_taken_over(new, old, done, monkeypatch):
    out = old / f".isotok-saving/00000000-{os.getpid()}-{'0' * 16}/old"
    out.mkdir(parents=True)
    (old / "added_tokens.json").rename(out / "added_tokens.json")
    clock = itertools.count()
    monkeypatch.setattr(scratch, "time", SimpleNamespace(monotonic=lambda: 4 * next(clock)))
    with pytest.raises(isotok.VocabularyError, match=RECOVERY):
        isotok.load(old)
    assert 4 * next(clock) > 20
    new.save(old)
    assert tree(old) == done


@pytest.mark.slow
def test_a_stalled_save_that_is_taken_over_at_any_step_does_no_harm(new, old, monkeypatch):
    monkeypatch.setattr(scratch, "LONGEST_SAVE_SECONDS", -1)
    other, errors = isotok.load(old), 0
    for step, folder in copies(old):
        try:
            with around_calls({step: lambda folder=folder: other.save(folder)}) as came:
                new.save(folder)
            assert seen(folder) in (OLD, NEW)
        except isotok.IsotokError as error:
            assert "another save has taken the folder over" in str(error) and seen(folder) == OLD
            errors += 1
        assert not list(folder.glob(".*"))
        if not came:
            break
    assert errors > 20


@pytest.mark.slow
def test_a_save_at_any_step_of_a_load(new, source, old, tmp_path):
    found = []
    for step, folder in copies(old):
        with around_calls({2 * step: lambda it=folder: new.save(it)}, ["stat", "open"]) as came:
            found.append(seen(folder))
        if not came:
            break
    for results in [found, in_node(source, tmp_path / "node", "overtake", old)]:
        assert set(map(str, results)) == {str(OLD), str(NEW)}


@pytest.mark.parametrize("host", ["python", "node"])
def test_the_names_of_files_that_are_moved_aside_stay_short(host, new, source, old):
    taken = [".old", ".old.old", ".old.old.2"]
    write(old, {f"added_tokens.json{end}": "earlier" for end in taken})
    new.save(old) if host == "python" else in_node(source, old, "race", 1)
    assert (old / "added_tokens.json.old.old.3").read_text() == OLD_FILES["added_tokens.json"]


def test_other_files_may_change_during_a_load(old, monkeypatch):
    read = offers.Offer.read

    def read_and_log(*arguments):
        (old / f"{os.urandom(8).hex()}.log").touch()
        return read(*arguments)

    monkeypatch.setattr(offers.Offer, "read", read_and_log)
    assert seen(old) == OLD


@pytest.mark.slow
def test_threads_and_processes_of_both_hosts_race(new, source, old, tmp_path):
    other, folder = isotok.load(old), shutil.copytree(old, tmp_path / "folder")
    script = """
        import json, sys, isotok
        tok, found = isotok.load(sys.argv[1]), []
        for _ in range(20):
            tok.save(sys.argv[2])
            loaded = isotok.load(sys.argv[2])
            found.append([loaded.encode("aba<x>"), loaded.eos_id])
        print(json.dumps(found))
    """
    racers = [
        lambda: [new.save(folder) or seen(folder) for _ in range(30)],
        lambda: [other.save(folder) or seen(folder) for _ in range(30)],
        lambda: [seen(folder) for _ in range(80)],
        lambda: json.loads(run_python(script, source, folder)),
        lambda: in_node(old, folder, "race", 15),
    ]
    with ThreadPoolExecutor(len(racers)) as threads:
        found = list(itertools.chain(*threads.map(lambda racer: racer(), racers)))
    assert set(map(str, found)) == {str(OLD), str(NEW)} and not list(folder.glob(".*"))


@pytest.mark.parametrize("host", ["python", "node"])
def test_links_in_a_strangers_scratch_folder_lead_nowhere(host, new, source, tmp_path):
    outside = write(tmp_path / "outside", {"notes": "mine"})
    ended = run_python("import os; print(os.getpid())").strip()
    name = f".isotok-saving/{scratch.Scratch.fresh(source).name[:8]}-{ended}-{'0' * 16}"
    into = write(tmp_path / "folders/into", {f"{name}/old/link/planted": "theirs"})
    (into / "link").symlink_to(outside)
    (tmp_path / "folders/out of" / name).mkdir(parents=True)
    (tmp_path / "folders/out of" / name / "old").symlink_to(outside)
    if host == "node":
        in_node(source, tmp_path / "folders", "recover")
    for folder in (tmp_path / "folders").iterdir():
        if host == "python":
            new.save(folder)
        assert seen(folder) == NEW and not list(folder.glob(".*"))
    assert tree(outside) == {"notes": b"mine"}


@pytest.mark.slow
@pytest.mark.parametrize("skipped", [[], [b"new\n"]])
def test_a_trainings_report_changes_with_its_tokenizer(skipped, new, old):
    from isotok._corpus.reading.skipped import SKIPPED

    (old / SKIPPED).write_bytes(b"old\n")
    for step, folder in copies(old):
        with around_calls({step: interrupt}) as came, contextlib.suppress(KeyboardInterrupt):
            write_folder(str(folder), SimpleNamespace(tokenizer=new, skipped=skipped))
        report = tree(folder).get(SKIPPED, b"")
        assert [seen(folder), report] in ([OLD, b"old\n"], [NEW, b"".join(skipped)])
        if not came:
            break
    assert seen(folder) == NEW


def test_training_sees_the_tokenizer_that_a_killed_save_holds(tmp_path):
    write(tmp_path, {f".isotok-saving/00000000-1-{'0' * 16}/old/tokenizer.json": "{}"})
    with pytest.raises(isotok.InputError, match="holds a tokenizer"):
        check_folder(str(tmp_path), overwrite=False)
    check_folder(str(tmp_path), overwrite=True)


@pytest.mark.slow
def test_ctrl_c_at_any_step_of_save_pretrained(source, old):
    pytest.importorskip("transformers")
    from isotok.compat.transformers import AutoTokenizer

    (old / "added_tokens.json").unlink()
    tok, before = AutoTokenizer.from_pretrained(source), tree(old)
    for step, folder in copies(old):
        interrupted = around_calls({step: interrupt}, ["rename"])
        with interrupted as came, contextlib.suppress(KeyboardInterrupt):
            paths = tok.save_pretrained(folder)
        assert tree(folder) == before or seen(folder) == NEW
        if not came:
            break
    assert seen(folder) == NEW and step > 0
    assert all(Path(path).is_file() and Path(path).is_relative_to(folder) for path in paths)


def test_a_full_disk_leaves_tiktokens_old_ranks(tmp_path):
    script = """
        import resource, sys
        from isotok.compat.tiktoken.load import dump_tiktoken_bpe
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        try:
            dump_tiktoken_bpe({bytes([byte]): byte for byte in range(256)}, sys.argv[1])
        except OSError as error:
            print(error.strerror)
    """
    write(tmp_path, {"ranks": "old"})
    assert run_python(script, tmp_path / "ranks") == "File too large\n"
    assert tree(tmp_path) == {"ranks": b"old"}
