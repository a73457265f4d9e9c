"""Starts the template process: it imports Airflow once, and every child is forked from it."""

import sys

from millrace_airflow.template import main

# DAG files must not find our modules, and ours need the folder no more.
del sys.path[0]
main()
