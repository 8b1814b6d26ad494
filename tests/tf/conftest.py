collect_ignore = ["programs"]  # they are scripts, which test_programs.py runs
