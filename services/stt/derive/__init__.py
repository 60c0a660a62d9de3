"""Whisper's graphs for ONNX Runtime, made once from its CTranslate2 weights."""
