"""What a round brought."""
