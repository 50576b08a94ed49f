"""Exports USD stages, and lists their prims."""

from collections import Counter

import bpy
from pxr import Usd, UsdGeom


def export(path, **options):
    bpy.ops.analytic.export_usd(filepath=path, **options)
    return Usd.Stage.Open(path)


def export_with_blender(path, colliders=False, **options):
    bpy.context.scene.analytic_exchange.usd_shapes = True
    bpy.context.scene.analytic_exchange.usd_colliders = colliders
    bpy.ops.wm.usd_export(filepath=path, **options)
    return Usd.Stage.Open(path)


def gprims(stage):
    return [prim for prim in stage.Traverse(Usd.TraverseInstanceProxies()) if UsdGeom.Gprim(prim)]


def types_in(stage):
    return Counter(prim.GetTypeName() for prim in gprims(stage))
