import pytest

import isotok
from helpers.trainer import bpe_trainer, model_of


@pytest.fixture(scope="session")
def assert_exact():
    def assert_exact(texts, **options):
        tok = isotok.train(iter(texts), **options)
        trained = tok.__getstate__()["files"]["tokenizer.json"]
        assert model_of(trained) == model_of(bpe_trainer(texts, **options))
        return tok

    return assert_exact
