"""What a world is made of: prototypes, their instances, and the indices that count through them."""
