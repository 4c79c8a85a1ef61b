import sys

from therapy.cli import main

sys.exit(main())
