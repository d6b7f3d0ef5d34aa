"""From a learner's files to the program that defines each answer."""
