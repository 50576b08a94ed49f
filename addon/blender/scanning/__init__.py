"""Scan: a camera or a LiDAR, turned into labelled points frame by frame."""
