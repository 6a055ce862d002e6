"""The compiled binding, which has no types of its own."""

from importlib import import_module

native = import_module("._engine", __package__)
