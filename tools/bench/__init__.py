"""Benchmarks, each against a peer measured in the same run. docs/performance.md has the methods.

To add one, write a module with a `measure` function and list it in `__main__.BENCHMARKS`.
"""
