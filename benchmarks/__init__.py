"""Measurements on real photos. docs/benchmarks.md has the method and the current figures."""
