"""Sets: objects whose points are primitives."""
