"""Exact distinct counts from stored bitmaps."""

from gui_importer.mapping import zone_names
from gui_importer.rollup.building import build, drop
from gui_importer.rollup.definition import Choices, Definition
from gui_importer.rollup.periods import By
from gui_importer.rollup.query import Answer, Count, Query, groups, show
from gui_importer.rollup.refresh import Tracker, trackers, warn_builders
from gui_importer.rollup.status import Rollup, choices, rollups, tables
from gui_importer.rollup.transactions import Follower
