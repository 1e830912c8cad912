"""A project of generated crashes, told as a 90-day story through the real pipeline."""

from crashboard.demo.generate import fill, find_or_start

__all__ = ["fill", "find_or_start"]
