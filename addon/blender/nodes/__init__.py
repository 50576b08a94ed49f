"""What our Geometry Nodes groups are built from."""
