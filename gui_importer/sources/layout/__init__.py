"""Where a sheet's table is: its header, its foot, and the evidence for both."""
