"""What all questions share: their options, their answers, and asking many at once."""
