from ..bulk import write_attribute  # TRANSITIONAL

write = write_attribute  # TRANSITIONAL
