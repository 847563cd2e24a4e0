"""The experiments of Cheng et al. (2022) and Atik (2022), as docs/papers.md describes them."""
