import sys
from pathlib import Path

if __name__ == "__main__":
    # The supervisor runs this file by its path, so that a checkout works without being installed.
    base = str(Path(__file__).parent.parent)
    if base not in sys.path:
        sys.path.insert(0, base)

    from voicedev.cli import main

    main()
