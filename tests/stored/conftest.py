collect_ignore = ["format_1"]  # the handout has a test file of its own
