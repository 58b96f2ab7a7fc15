"""The module in its host: instances, requests and the native build."""
