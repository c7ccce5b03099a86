"""What is due."""

from .days import due as within

__all__ = ["within"]
