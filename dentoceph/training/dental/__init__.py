"""Training and evaluation of the dental networks."""
