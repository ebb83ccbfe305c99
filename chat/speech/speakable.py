"""Everything that prepares text for the voice."""

from chat.speech.clauses import Clause, Clauses
from chat.speech.reading import speakable, speakable_command

__all__ = ["Clause", "Clauses", "speakable", "speakable_command"]
