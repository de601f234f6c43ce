"""One file per format: text in, model out, and back."""
