"""The networks: the generalist, VGG-16-F and its pair head."""
