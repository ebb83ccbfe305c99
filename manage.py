#!/usr/bin/env python3
from voicedev.cli import main

if __name__ == "__main__":
    main()
