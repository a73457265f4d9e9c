"""The program that Node starts. Any Python can run this file, so an old one gets a plain message."""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("Python tasks need Python 3.9 or later, and this is " + sys.version.split()[0] + ".")

if __name__ == "__main__":
    # PYTHONSAFEPATH leaves this folder out.
    own = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [own] + [entry for entry in sys.path if entry != own]

    from millrace_task.host import serve

    serve()
