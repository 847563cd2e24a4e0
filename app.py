"""Start the app. Takes the same arguments as `ec-fewshot serve`."""

import sys

from labeling.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
