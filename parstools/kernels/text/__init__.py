"""Scanning and spelling text."""
