"""The Raspberry Pi: camera, USB gadget, firmware slots and system files."""
