"""The bounds on what a client may send. docs/api.md lists them."""

TEXT = 100_000
FRAME_BYTES = 56 * 2**20
NOTE_BYTES = 64 * 2**20
NESTING = 32
OPEN_NOTES = 4
IMAGE_BYTES = 5 * 2**20
IMAGES = 8
QUEUED_TURNS = 100
FRAMES_A_SECOND = 500
SIGN_IN_FAILURES = 10
