"""The commands, their options and their help. Each loads its action only when called, which keeps --help quick."""
