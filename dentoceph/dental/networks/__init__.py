"""The networks as plain torch modules. Geometry is prepared outside them."""
