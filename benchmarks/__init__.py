"""Speed measurements of connect-llm. Run `python -m benchmarks --help` from the repository root."""
