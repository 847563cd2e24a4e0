"""Retraining: the job, the one run at a time that others can watch, and its trigger."""
