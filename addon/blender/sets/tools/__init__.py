"""What the operators do to sets and to their elements."""
