"""Plain-file memory for an always-on agent. The commands are the interface; this is not one."""

import gc

gc.set_threshold(100_000)  # imports and searches make many objects, and no garbage worth the sweeps

__version__ = "1.0.0"
