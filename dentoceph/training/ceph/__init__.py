"""Labels, synthetic heads, training and evaluation for the cephalometric networks."""
