"""What the benchmark runs in other processes and interpreters."""
