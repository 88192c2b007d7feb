"""The ink language: compiling `.ink` files, reading compiled ink, and ink's values and operators."""
