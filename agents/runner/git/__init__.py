"""An agent's worktree, its changes and their merge."""
