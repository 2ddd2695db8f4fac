"""Names the packages, which pyproject.toml cannot find by itself because resources/ lies outside gui_importer/."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["gui_importer*"]), "gui_importer.resources"])
