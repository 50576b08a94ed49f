"""Our own USD export and import, and what our hook adds to Blender's export."""

from .transfer import export_usd as export_usd  # TRANSITIONAL
from .transfer import import_usd as import_usd  # TRANSITIONAL
