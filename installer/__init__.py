"""Sets a checkout up, and builds and checks the installers. None of this is part of the installed program."""
