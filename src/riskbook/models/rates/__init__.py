"""Relative risks that are carried to absolute risk by a registry's rates."""
