"""The runner starts this folder with the user's Python, as its worker or to read .npy files."""

import json
import sys

from gemmlab_bridge.errors import explained
from gemmlab_bridge.own_matrices import read_matrices
from gemmlab_bridge.server import serve

if sys.argv[1] != "read":
    sys.exit(serve(library=sys.argv[1], modules=sys.argv[2], on_gpu=sys.argv[3] == "gpu"))
try:
    print(json.dumps(read_matrices(folder=sys.argv[2], names=sys.argv[3:])))
except Exception as error:
    sys.exit(explained(error))
