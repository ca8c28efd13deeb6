"""Scans as people have them: found in folders, and read as upright grey pages with their resolution."""

from ichnos.storage.scans.finding import ScanFile, find_scans
from ichnos.storage.scans.pages import LIMITS, Page
from ichnos.storage.scans.reading import read_pages

__all__ = ["LIMITS", "Page", "ScanFile", "find_scans", "read_pages"]
