"""The DentalLandmarks module: its worker, logic, tooth overlay and panel."""
