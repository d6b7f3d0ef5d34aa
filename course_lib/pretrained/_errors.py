"""What the readers of a model's files raise."""


class Unusable(Exception):
    """What is wrong with a folder. The caller knows the remedy."""
