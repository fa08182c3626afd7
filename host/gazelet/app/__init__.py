"""What makes gazelet a desktop program: its icon, its entries, its answers and its restarts."""
