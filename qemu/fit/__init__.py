"""Fits the coefficients of `piggy compare` to the cycle meter."""
