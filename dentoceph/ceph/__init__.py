"""From a CT or CBCT of the head to its cephalometric landmarks."""
