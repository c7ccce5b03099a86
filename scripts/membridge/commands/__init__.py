"""Arguments in, text or JSON out. These four are the programs' entry points."""

from functools import partial

from . import main

mem_bridge = partial(main.main, "mem-bridge")
auto_log = partial(main.main, "auto_log")
memory_search = partial(main.main, "memory_search")
memcheck = partial(main.main, "memcheck")
