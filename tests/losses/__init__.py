"""Tests that no loss is silent."""
