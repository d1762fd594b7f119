"""Metrics, error analysis and corpus statistics."""
