"""Reading the parts of a sentence that vary: names, numbers, projects and times."""
