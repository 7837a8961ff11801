  # govlint deletes nothing. It tells this duty to whoever asks about the scenario retention.lifecycle.
  retention:
    period: 2 years
    trigger: last activity
    action: anonymize # with delete, each such question needs review
