"""From the tree as typed to a plan that can be run."""
