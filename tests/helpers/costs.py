"""What an action costs, in measures that do not depend on the machine's speed."""

import json
from unittest import mock

from helpers.processes import run_python
from isotok._runtime.instance import Instance

# Source for a child process. `ru_maxrss` would start from the parent's peak.
PEAK = """
def peak():
    with open("/proc/self/status") as status:
        return 1024 * int(status.read().split("VmHWM:")[1].split()[0])
"""
LOAD_AND_PROBE = (
    PEAK
    + """
import json, sys, isotok
from pathlib import Path
neighbour, outcomes = isotok.load("gpt2"), []
for source, options in json.loads(sys.argv[1]):
    try:
        tok = isotok.load(source, **options)
        for probe in json.loads(sys.argv[2]):
            tok.decode(tok.encode(probe, add_special=True, parse_special=True))
        outcomes.append("works")
    except (isotok.VocabularyError, isotok.LimitError) as error:
        outcomes.append(f"refused: {error}")
    assert neighbour.encode("Hello world") == [15496, 995]
print(json.dumps([outcomes, peak()]))
"""
)


def outcomes_under_1_gib(loads, probes=("hello world",)):
    outcomes, peak = json.loads(run_python(LOAD_AND_PROBE, json.dumps(loads), json.dumps(probes)))
    assert peak < 1 << 30
    return outcomes


def fuel_used(action):
    """About the number of WebAssembly instructions that `action` runs."""
    used, run = [], Instance._run

    def metered(instance, *request):
        call = instance._call

        def metered_call(*arguments):
            before = instance._store.get_fuel()
            pages = call(*arguments)
            used.append(before - instance._store.get_fuel())
            return pages

        with mock.patch.object(instance, "_call", metered_call):
            run(instance, *request)

    with mock.patch.object(Instance, "_run", metered):
        action()
    return sum(used)
