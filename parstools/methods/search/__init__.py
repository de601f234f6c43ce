"""The search for shortest trees."""

from parstools.methods.search.run import Search, enumerate_trees, search
from parstools.methods.search.settings import Consensus, Found, Settings

__all__ = ["Consensus", "Found", "Search", "Settings", "enumerate_trees", "search"]
