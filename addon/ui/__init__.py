"""Operators, menus, panels, gizmos and tools. Each subpackage describes its `INTERFACE`."""
