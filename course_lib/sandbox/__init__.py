"""Runs a program in a confined process, and brings back what it did. Knows no notebook."""
