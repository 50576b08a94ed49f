"""What the scene tools do, apart from how they are driven. None of it needs a window."""
