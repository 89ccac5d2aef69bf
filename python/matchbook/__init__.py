"""Matchbook from Python."""
