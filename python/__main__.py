"""The runner starts this folder with the user's Python, which then is its worker."""

import sys

from gemmlab_bridge.server import serve

sys.exit(serve(library=sys.argv[1], modules=sys.argv[2], on_gpu=sys.argv[3] == "gpu"))
