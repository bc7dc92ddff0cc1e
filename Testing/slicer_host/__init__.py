"""Runs a scripted module without the desktop application.

The scene, logics, storage, views and `slicer.util` are Slicer's own, from `slicer-core`. Qt is PySide6 behind a
proxy that behaves as PythonQt does. The application object, the node selector and the `ScriptedLoadableModule`
base classes are stand-ins. Importing this package installs them all.
"""

import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from slicer_host.host import Host

host = Host()
