"""Asks the real programs what they make of a configuration, on a host of the host lab."""
