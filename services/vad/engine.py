"""Scores the audio of spoken questions for speech."""

from collections import OrderedDict

from common.audio import MIC_RATE, from_pcm, whole_windows
from common.audio.silero import Silero, VadModel, VadStream
from common.messages.vad import MicFrame, SpeechScores

# No message says that a stream has ended, so the longest unused is dropped.
_MAX_STREAMS = 128


class Vad:
    """Scores each `MicFrame`, keeping a separate model state for each stream."""

    def __init__(self, scorer: VadModel | None = None) -> None:
        self.scorer = scorer or Silero()
        self._streams: OrderedDict[str, tuple[VadStream, int]] = OrderedDict()

    def score(self, frame: MicFrame) -> SpeechScores:
        stream, expected_offset = self._streams.pop(frame.stream, (None, 0))
        if stream is None or frame.offset != expected_offset:
            stream = self.scorer.stream()  # after a lost frame, the old state would mislead
        samples = from_pcm(whole_windows(frame.pcm))
        self._streams[frame.stream] = stream, frame.offset + len(samples)
        if len(self._streams) > _MAX_STREAMS:
            self._streams.popitem(last=False)
        return SpeechScores(stream=frame.stream, offset=frame.offset, scores=stream.score(samples))

    def find_speech(self, pcm: bytes) -> list[tuple[float, float]]:
        """The start and end of each stretch of speech in a recording, in seconds."""
        samples = from_pcm(pcm)
        spans = self.scorer.find_speech(samples).spans
        return [(start / MIC_RATE, min(end, len(samples)) / MIC_RATE) for start, end in spans]
