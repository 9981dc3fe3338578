"""Second-order optimistic least squares for contextual bandits (Pacchiano, ICLR 2025)."""

import lazy_loader

# The names in `__init__.pyi` load on use, so a command handles Ctrl-C before it waits for numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
