from ._api import *  # noqa: F403
from ._api import __all__ as __all__
from ._api import __version__ as __version__
