"""One module for each kind of shape, and the table through which other layers read them."""
