"""Training the specialist."""
