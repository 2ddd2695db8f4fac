"""Unattended work: staging tables, schedules, compensation and shards."""

from gui_importer.jobs.staging.coordinator import integrate
from gui_importer.jobs.staging.integration import Integration, Rejected, WriteStep, Written
from gui_importer.jobs.staging.staged_rows import Parked, parked, send_again, stage
