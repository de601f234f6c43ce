"""Streams of trees."""
