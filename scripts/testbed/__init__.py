"""Simulated fabrics for the demo, the tests and the benchmark."""
