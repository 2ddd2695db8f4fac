"""The write loop, and what each of its tries does."""
