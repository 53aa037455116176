"""Running a stranger's code so that it reaches nothing of the user's, and watching what it tries."""
