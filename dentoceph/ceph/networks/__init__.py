"""The 2D detector of GeoRefineNet and the 3D refiner."""
