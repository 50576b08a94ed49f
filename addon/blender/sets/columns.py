from .reading import read_elements as read_elements  # TRANSITIONAL
