"""Run pytest on the SQLite of RHEL 9 and Debian 11: old_sqlite.py LIBRARY [ARGUMENT]..."""

import ctypes
import os
import sys

# Python's module takes the library that is loaded already. It also names functions of later
# versions, which polyseme never calls, so those must not be looked for until they are used.
ctypes.CDLL(sys.argv[1])
flags = sys.getdlopenflags()
sys.setdlopenflags(os.RTLD_LAZY)
import sqlite3  # noqa: E402

sys.setdlopenflags(flags)
if sqlite3.sqlite_version_info[:2] != (3, 34):
    sys.exit(f"SQLite {sqlite3.sqlite_version} was loaded, and not 3.34.")

import pytest  # noqa: E402

sys.exit(pytest.main(sys.argv[2:]))
