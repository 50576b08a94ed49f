"""The glTF extensions KHR_implicit_shapes and KHR_physics_rigid_bodies, as JSON values."""
