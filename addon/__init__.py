"""The add-on's layers. Imports run one way: see docs/architecture.md."""
