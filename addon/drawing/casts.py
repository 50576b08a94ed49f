from .ray_cast.cast import cast_on_gpu as cast_on_gpu  # TRANSITIONAL
