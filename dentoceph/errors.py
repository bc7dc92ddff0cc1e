class DentoCephError(Exception):
    """A refusal. Its message is one sentence, fit to show to the user, that names the cause."""
