"""What to do at each choice: the situations that can arise, and tables of advice for them."""
