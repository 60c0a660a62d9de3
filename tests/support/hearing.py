from rapidfuzz import fuzz

from inglenook.eval.words import plain_words


def sounds_like(heard, said):
    """Whisper may miss a word. Said twice, it scores 67."""
    return fuzz.ratio(plain_words(heard), plain_words(said)) >= 72
