"""Whole-process timings beside the peers: python -m benchmarks [PATTERN] [--write]"""
