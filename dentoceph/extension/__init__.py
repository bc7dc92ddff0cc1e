"""The Slicer side: a panel, a logic base and a worker process that the dental and the cephalometric module share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
"""The folder that holds `dentoceph` and `Resources`, in a clone and in an installed extension alike."""
