"""The `inkloop` command, whose trainings keep their priority. At the lowest, a busy machine never lets one end."""

import sys
from unittest.mock import patch

import psutil

from inkloop.engines.local.deep import api as deep

# Not `-m`: a child must be able to import `keep_priority` by its module's name.
COMMAND = [sys.executable, "-c", f"from {__name__} import main; main()"]


def keep_priority():
    with patch.object(deep, "LOWEST_PRIORITY", psutil.Process().nice()):
        deep.give_way()


def main():
    from inkloop.cli.main import main

    deep.give_way = keep_priority
    main()
