"""Made-up books to try the importer on: test data of any size, and the demo."""

from gui_importer.samples.books import HEADERS
from gui_importer.samples.demo import Demo, make_demo
from gui_importer.samples.sample import Sample
from gui_importer.samples.tables import STAGING_TABLE, TABLE, fill_staging, make_table
