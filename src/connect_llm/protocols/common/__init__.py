"""Readers and writers for what all the formats have, each under its own keys."""
