"""Integer pixel loops and the network, written once for MicroPython's viper and for numba."""
