"""Real coding agents as clients of the example gateway. Run with: python -m tests.gateway.agents --help"""
