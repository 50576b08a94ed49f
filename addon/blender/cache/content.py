from .row_content import has_other_nodes as has_other_nodes  # TRANSITIONAL
