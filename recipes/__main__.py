import sys

from polyseme.base.errors import PolysemeError
from recipes.commands import app

try:
    app(prog_name="python -m recipes")
except PolysemeError as error:
    sys.exit(f"error: {error}")
