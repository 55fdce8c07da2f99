"""Providers' dialects: the last edit of a request, chosen by the host."""

from .profile import ProviderProfile

__all__ = ["ProviderProfile"]
