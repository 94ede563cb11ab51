#!/usr/bin/env bash
# Runs the Python package's tests on a build folder, in the first Python that has pytest and NumPy.
#   run.sh BUILD_FOLDER [PYTEST_OPTION...]
set -euo pipefail
build=$(realpath "$1")
export PYTHONPATH=$build/share/gemmlab/python GEMMLAB_CACHE_DIR=$build/test-cache PYTHONDONTWRITEBYTECODE=1
for python in "${GEMMLAB_TEST_PYTHON:-python3}" /usr/bin/python3; do
  if "$python" -c 'import numpy, pytest' 2>/dev/null; then
    exec "$python" -m pytest -q -rs -p no:cacheprovider "$(dirname "$0")" "${@:2}"
  fi
done
echo "there is no Python with pytest and NumPy"
exit 77
