"""A project of generated crashes, told as a 90-day story through the real pipeline."""

from crashboard.demo.generate import find_or_start, step

__all__ = ["find_or_start", "step"]
