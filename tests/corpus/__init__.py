"""The corpus job."""
