"""The parts of build_classifier_tables.py. They import the packages that it fetches."""
