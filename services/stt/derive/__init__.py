"""Makes Whisper's graphs for ONNX Runtime, once, from its CTranslate2 weights."""
