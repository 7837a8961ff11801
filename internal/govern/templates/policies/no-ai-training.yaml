  # These rules take part when a context, a flag or an agent declares an ai.* purpose or scenario.
  aiGovernance:
    allowTraining: false
    allowInference: true
    requiresAnonymization: true # no SQL meets this condition, so such a query fails
  usage:
    prohibitedUses: [ai.third_party_export]
