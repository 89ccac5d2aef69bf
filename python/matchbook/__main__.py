"""python -m matchbook runs the program, wherever pip has put it."""

import os
import signal
import subprocess
import sys

from matchbook._installation import program

command = [program(), *sys.argv[1:]]
if sys.platform == "win32":
    # Windows has no exec. Ctrl-C is for the program, which must also inherit the handle by which it watches Jupyter.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command, close_fds=False))
else:
    os.execv(command[0], command)
