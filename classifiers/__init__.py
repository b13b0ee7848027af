"""Decides: facts and the catalogue become a Diagnosis."""
