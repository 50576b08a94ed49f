from checkout import import_checkout

import support.bpy_exit  # noqa: F401

import_checkout()
