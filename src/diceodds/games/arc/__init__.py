"""ARC - The Underworld."""
