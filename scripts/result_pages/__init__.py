"""The pages of results/, which scripts/make_results.py writes."""
