"""Converts other kinds of file to HDF5. NumPy, SciPy and pandas do the reading."""
