"""An agent's worktree, its changes and their checkpoints, and how they are checked and landed."""
