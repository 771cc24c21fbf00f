"""The Python host: `python -B DIRECTORY FILE [NAME]...` serves FILE's functions by protocol 1."""

import sys

if sys.hexversion < 0x03080000:
    sys.exit("fairvec needs Python 3.8 or later, and " + sys.executable + " is older")

from fairvec_host.serve import main

main()
