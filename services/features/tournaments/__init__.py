"""Tournaments: entering them, opening their tables and paying their prizes."""
