"""What all drawing shares: resources, shader assembly, the uniform block and texture layouts."""
