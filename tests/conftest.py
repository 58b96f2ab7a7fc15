import os
import socket

import pytest
from hypothesis import HealthCheck, settings

import isotok
from helpers import hub, outside
from helpers.openai_files import shipped_merges, tiktoken_gpt2
from reference.clip import Clip
from reference.gpt2 import Gpt2

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")
# Each core has a worker, and PyTorch's threads would spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run slow tests, and allow downloads")


def pytest_configure(config):
    outside.FILES.may_download = config.getoption("--all")
    socket.getaddrinfo = hub.guarded(socket.getaddrinfo)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with hub.allowing("download" in marks_of(item)):
        return (yield)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        left_out = {item for item in items if {"slow", "download"} & marks_of(item)}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    # These take minutes each. Started last, they would leave the other worker idle.
    items.sort(key=lambda item: item.path.name != "test_toolchain.py")


def marks_of(item):
    return {mark.name for mark in item.iter_markers()}


def fail_if_skipped_in_ci(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


@pytest.fixture(scope="session")
def gpt2():
    return isotok.load("gpt2")


@pytest.fixture(scope="session")
def clip():
    return isotok.load("clip")


@pytest.fixture(scope="session")
def plain_gpt2():
    return Gpt2(shipped_merges("gpt2"))


@pytest.fixture(scope="session")
def plain_clip():
    return Clip(shipped_merges("clip"))


@pytest.fixture(scope="session")
def tiktoken():
    return tiktoken_gpt2()


@pytest.fixture(scope="session", params=["gpt2", "clip"])
def tokenizer_name(request):
    return request.param


@pytest.fixture(scope="session")
def tok(request, tokenizer_name):
    """Each shipped tokenizer in turn."""
    return request.getfixturevalue(tokenizer_name)


@pytest.fixture(scope="session")
def plain(request, tokenizer_name):
    """The plain Python twin of `tok`."""
    return request.getfixturevalue(f"plain_{tokenizer_name}")
