"""The page: one file a tab, each with its script in assets/."""
