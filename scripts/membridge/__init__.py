"""Plain-file memory for an always-on agent. The commands are the interface; this is not one."""

__version__ = "1.0.0"
