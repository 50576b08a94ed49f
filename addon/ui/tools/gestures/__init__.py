"""Gestures turn events into their operators' properties. They load when a tool is first used."""
