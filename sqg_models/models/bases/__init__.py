"""The base classes that models build on, from `generator` (any model) to the families that share an input.

A base imports no model.
"""
