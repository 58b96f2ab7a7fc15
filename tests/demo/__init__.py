"""The demo: its server and its page."""
