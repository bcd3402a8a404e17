"""What the tables mean, and what a model is told about them."""
