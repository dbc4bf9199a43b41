"""The parts of test_go_differential.py."""
