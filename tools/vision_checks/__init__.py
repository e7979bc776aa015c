"""Compares the image ops, run through the ndops command, with the libraries that users know.

Each module named check_*.py has a function checks() that yields harness.Check records.
"""
