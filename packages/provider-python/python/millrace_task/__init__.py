"""Calls one file's functions for the operator in ../../src."""
