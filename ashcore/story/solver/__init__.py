"""Searches the states of a story and computes probabilities, whatever the format of the story."""
