collect_ignore = ["programs"]  # they are scripts, which the tests run
