"""Checks that nothing in api/ has disappeared or changed. ./dev lint runs it."""
