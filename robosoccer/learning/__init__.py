"""Training, and the bridge to stock Stable-Baselines3. Importing this package loads no torch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
