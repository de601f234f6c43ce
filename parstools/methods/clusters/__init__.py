"""Spanning trees and dendrograms, the clusters cut from them, and how far clusterings agree."""
