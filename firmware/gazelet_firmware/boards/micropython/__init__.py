"""An OpenMV camera board with an STM32, running MicroPython."""
