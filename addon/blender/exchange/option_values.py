"""Reads the properties that `options` adds to a scene, which Blender's stubs do not know."""

from typing import Protocol

import bpy


class ExchangeOptions(Protocol):
    usd_shapes: bool
    usd_colliders: bool
    gltf_colliders: bool
    gltf_import: bool


def options_of(scene: bpy.types.Scene | None) -> ExchangeOptions:
    options: ExchangeOptions = scene.analytic_exchange  # type: ignore[union-attr]
    return options
