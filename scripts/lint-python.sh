#!/usr/bin/env bash
# Runs ruff on all Python, and mypy on that of the packages. scripts/test-python.sh provides both.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check --quiet
ruff format --check --quiet
for source in packages/*/python; do
  MYPYPATH=packages/provider-python/python \
    mypy --strict --python-executable "$MILLRACE_TEST_PYTHON" --no-error-summary "$source"
done
