"""The Hugging Face Hub: dataset and model repos, Jobs, and the Space."""
