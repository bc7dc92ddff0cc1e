"""The CephLandmarks module: its worker, logic and panel."""
