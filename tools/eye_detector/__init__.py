"""Makes the weights of the firmware's eye detector."""
