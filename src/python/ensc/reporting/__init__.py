"""Writes a result of ensc as one self-contained page."""
