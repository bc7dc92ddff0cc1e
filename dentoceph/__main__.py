import sys

from dentoceph.cli import main

sys.exit(main())
