"""From calibration samples to a quantized model."""
