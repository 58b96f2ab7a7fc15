"""What a training job does with a tokenizer: worker processes, threads and pickles."""

import gzip
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import isotok
from helpers.paths import ROOT
from helpers.processes import run_python

TEXTS = [f"Photo {number} of cafÃ© owls " * (1 + number % 5) for number in range(24)]
SHIPPED = ROOT / "python/isotok/vocabularies/clip.txt.gz"


def row_of(ids, length):
    return [49406, *ids[: length - 2], 49407, *[0] * length][:length]


class Captions:
    """A data set that holds one tokenizer of each kind."""

    def __init__(self, merges):
        from isotok.compat import open_clip, torchtext

        self.own = isotok.load(merges)
        self.open_clip = open_clip.SimpleTokenizer(merges)
        self.torchtext = torchtext.CLIPTokenizer(merges)

    def __len__(self):
        return len(TEXTS)

    def __getitem__(self, index):
        from torch.utils.data import get_worker_info

        from isotok.compat import clip

        text = TEXTS[index]
        rows = [
            self.own(text)["input_ids"][0],
            self.open_clip(text)[0],
            clip.tokenize(text)[0],
            row_of([int(id_) for id_ in self.torchtext(text)], 77),
        ]
        return [list(map(int, row)) for row in rows], getattr(get_worker_info(), "id", None)


@pytest.fixture
def merges(tmp_path):
    (tmp_path / "merges.txt").write_bytes(gzip.decompress(SHIPPED.read_bytes()))
    return tmp_path / "merges.txt"


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loader_with_two_workers(merges, plain_clip, start):
    torch = pytest.importorskip("torch", reason="needs PyTorch, from the dependency group compat")
    captions = Captions(merges)
    merges.unlink()
    expected = [[row_of(plain_clip.encode(text), 77)] * 4 for text in TEXTS]
    assert captions[0] == (expected[0], None)
    loader = torch.utils.data.DataLoader(
        captions, 4, num_workers=2, multiprocessing_context=start, collate_fn=list, timeout=120
    )
    rows, workers = zip(*(item for batch in loader for item in batch), strict=True)
    assert list(rows) == expected
    assert set(workers) == {0, 1}
    assert captions[1] == (expected[1], None)


def test_eight_threads_with_different_lengths(clip, plain_clip):
    ids, together = [plain_clip.encode(text) for text in TEXTS], threading.Barrier(8)

    def work(length):
        together.wait()
        calls = (clip(TEXTS, max_length=length, truncation=True) for _ in range(30))
        return [rows["input_ids"].tolist() for rows in calls]

    lengths = range(4, 44, 5)
    with ThreadPoolExecutor(8) as threads:
        for length, results in zip(lengths, threads.map(work, lengths), strict=True):
            assert results == [[row_of(row, length) for row in ids]] * 30


def test_a_pickle_is_the_source_and_opens_without_the_file(merges, tmp_path):
    tokenizer, source = isotok.load(merges), merges.read_bytes()
    tokenizer(TEXTS)
    pickled = pickle.dumps(tokenizer)
    assert source in pickled
    assert len(pickled) < len(source) + 1000
    (tmp_path / "pickle").write_bytes(pickled)
    merges.unlink()
    script = """
        import pickle, sys
        print(pickle.load(open(sys.argv[1], "rb"))("two owls", max_length=4)["input_ids"].tolist())
        print("torch" in sys.modules)
    """
    assert run_python(script, tmp_path / "pickle") == "[[49406, 1237, 18247, 49407]]\nFalse\n"


def test_compat_without_pytorch_names_the_extra():
    script = """
        import sys
        sys.modules["torch"] = None
        try:
            import isotok.compat.clip
        except ImportError as error:
            print(error)
    """
    assert "the extra [torch]" in run_python(script)
