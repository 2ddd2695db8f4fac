"""Unattended work: staging tables, schedules, compensation and shards."""
