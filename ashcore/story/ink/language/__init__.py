"""Defines the ink language: its compiler, its compiled form, its values and its operators."""
