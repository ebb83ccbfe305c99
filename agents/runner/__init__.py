"""The machine's side of the hub: everything that touches a project's files or an agent's process. No Django."""
