import sys  # TRANSITIONAL

from . import set_partitions  # TRANSITIONAL
from .set_partitions import Partition, in_background  # TRANSITIONAL

__all__ = ["Block", "in_background"]  # TRANSITIONAL
Block = Partition  # TRANSITIONAL
vars(set_partitions)["Block"] = Partition  # TRANSITIONAL
sys.modules[__name__] = set_partitions  # TRANSITIONAL
