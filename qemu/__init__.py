"""Runs images in QEMU, for the tests, the demo and the benchmark."""
