"""Drives a stock Firefox, which Playwright cannot, through its own protocol Marionette."""

import contextlib
import json
import socket
import time
from pathlib import Path
from unittest import mock

from helpers import runtimes

CONTROL = "\ue009"


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession")

    def receive(self):
        """A message is its length, a colon and JSON."""
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value", result)

    def open_tab(self):
        self.call("SwitchToWindow", handle=self.call("NewWindow", type="tab")["handle"])

    def find(self, selector):
        [reference] = self.call("FindElement", using="css selector", value=selector).values()
        return reference

    def click(self, selector):
        self.call("ElementClick", id=self.find(selector))

    def choose(self, selector, paths):
        self.call("ElementSendKeys", id=self.find(selector), text="\n".join(map(str, paths)))

    def press(self, *chords):
        """A chord is a string of keys that are held together."""
        actions = [
            {"type": kind, "value": key}
            for chord in chords
            for kind, keys in [("keyDown", chord), ("keyUp", chord[::-1])]
            for key in keys
        ]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def evaluate(self, expression, *arguments):
        script = f"return {expression}"
        return self.call("ExecuteScript", script=script, args=arguments)

    def expect_text(self, selector, wanted):
        text = "document.querySelector(arguments[0])?.textContent.trim()"
        wait_until(lambda: self.evaluate(text, selector), lambda found: found == wanted)


def wait_until(read, is_wanted=bool):
    deadline = time.monotonic() + 60
    while not is_wanted(found := read()):
        assert time.monotonic() < deadline, found
        time.sleep(0.1)
    return found


@contextlib.contextmanager
def driven_firefox():
    preferences = {
        # Firefox then picks a free port, and writes it into the profile.
        "marionette.port": 0,
    }
    with (
        mock.patch.dict(runtimes.FIREFOX_PREFERENCES, preferences),
        runtimes.firefox("--marionette") as process,
    ):
        file = Path(process.args[process.args.index("--profile") + 1], "MarionetteActivePort")
        port = wait_until(lambda: file.exists() and file.read_text())
        with socket.create_connection(("127.0.0.1", int(port)), timeout=120) as connection:
            yield Firefox(connection)
