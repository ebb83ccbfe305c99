"""An agent's files before and after each turn, kept outside the user's repository."""
