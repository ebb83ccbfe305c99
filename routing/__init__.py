import chat  # noqa: F401 (it installs the hook for moved modules)
