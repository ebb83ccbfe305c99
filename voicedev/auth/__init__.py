"""Who may come in: accounts, tokens, sign-in links and paired devices."""
