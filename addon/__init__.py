"""The add-on's layers. Imports run one way: ui > drawing > scene > core > kernels."""
