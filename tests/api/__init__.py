"""The public classes: each call, its options and its errors."""
