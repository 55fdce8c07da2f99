"""IR to IR: the repairs and rules that every pair shares. Each acts on a target's traits, never on its name."""
