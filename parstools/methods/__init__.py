"""One file per method: model in, model out; no I/O and no printing."""
